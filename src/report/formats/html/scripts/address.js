// Keeps a page's view in the address, so that a reload, a link and Back restore it.

/** Browsers refuse a page that writes its history too often, as a drag would. */
const WRITE_DELAY = 150;

/** A filter that has stood for this many milliseconds was looked at, so Back returns to it. */
const TYPING_PAUSE = 1000;

/** In a frame such as Prow's lens, the address and the history are the outer page's. */
const OWNS_ADDRESS = window === window.parent;

class Address {
  /**
   * @param {() => Record<string, string | number | false | undefined>} fields The view on show. Empty fields are left out.
   * @param {(fields: URLSearchParams) => void} show
   */
  constructor(fields, show) {
    this.fields = fields;
    this.show = show;
    /** What the present entry of the history is still to be given. */
    this.pending = "";
    this.timer = 0;
    this.typedAt = -Infinity;
    if (OWNS_ADDRESS) window.addEventListener("popstate", () => this.restore());
  }

  restore() {
    [this.pending, this.typedAt] = ["", -Infinity];
    this.show(new URLSearchParams(OWNS_ADDRESS ? location.hash.slice(1) : ""));
  }

  /** Makes a change a new entry of the history. @param {() => void} change */
  go(change) {
    this.write("replaceState");
    this.typedAt = -Infinity;
    change();
    this.update();
    this.write("pushState");
  }

  /** Notes the view in the present entry, soon. */
  update() {
    const fields = Object.entries(this.fields()).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
    this.pending = `#${String(new URLSearchParams(fields)).replaceAll("%3A", ":")}`;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write("replaceState"), WRITE_DELAY);
  }

  /** One spell of typing is one entry. @param {HTMLInputElement} input @param {() => void} change */
  followTyping(input, change) {
    input.addEventListener("change", () => (this.typedAt = -Infinity));
    input.addEventListener("input", (event) => {
      if (input.value === "" || event.timeStamp - this.typedAt > TYPING_PAUSE) this.go(change);
      else change();
      this.update();
      this.typedAt = event.timeStamp;
    });
  }

  /** @param {"pushState" | "replaceState"} how */
  write(how) {
    try {
      if (OWNS_ADDRESS && this.pending && this.pending !== (location.hash || "#")) history[how](null, "", this.pending);
    } catch {
      // A page that is served in a sandbox may have no history. It works without.
    }
    this.pending = "";
  }
}
