// The swimlanes. Only the rows in view are drawn, so the number of pods does not matter.

/**
 * From, to, name, look, line, detail, and whether its end is inferred.
 * @typedef {[number, number, number, string, number | null, number, boolean]} Item
 * @typedef {{label: string, about: string, depth: number, parent: number | null, coverage: number | null, items: Item[]}} Row
 * @typedef {{origin: number, end: number, year_known: boolean, words: string[], coverage: number[][][], rows: Row[]}} Lanes
 * @typedef {{time: number, row: number, number: number}} Pin
 */

const AXIS_HEIGHT = 26;
const MOST_HEIGHT = 518;
const INSTANTS = ["event", "mark", "alarm"];
const TICK_STEPS = [0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 86400, 604800, 2592000];

/** @param {number} milliseconds */
function length(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds < 100) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {string} name */
function colour(name) {
  return getComputedStyle(byId("mr")).getPropertyValue(`--${name}`);
}

/** Draws bars and marks. Each look has its own height or shape, so that colour is never the only sign. */
class Brush {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Map<string, string>} */
    this.colours = new Map();
  }

  /** @param {number} width @param {number} height */
  clear(width, height) {
    const scale = window.devicePixelRatio;
    Object.assign(this.canvas, { width: width * scale, height: height * scale });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.pen.scale(scale, scale);
    this.pen.textBaseline = "middle";
    this.colours.clear();
  }

  /** @param {string} name */
  use(name) {
    if (!this.colours.has(name)) this.colours.set(name, colour(name));
    this.pen.fillStyle = this.pen.strokeStyle = this.colours.get(name) ?? "";
    return this.pen;
  }

  /** @param {string} text @param {number} x @param {number} y @param {string} ink @param {string} [font] */
  write(text, x, y, ink, font = "12px") {
    this.use(ink).font = `${font} system-ui, sans-serif`;
    this.pen.fillText(text, x, y);
  }

  /** @param {number} left @param {number} right @param {number} top @param {number} height @param {string} ink */
  hatch(left, right, top, height, ink) {
    const pen = this.use(ink);
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, height);
    pen.clip();
    pen.beginPath();
    for (let x = left - (left % 8) - height; x < right; x += 8) {
      pen.moveTo(x, top + height);
      pen.lineTo(x + height, top);
    }
    pen.stroke();
    pen.restore();
  }

  /** @param {string} look @param {number} left @param {number} right @param {number} top @param {number} room @param {boolean} isOpen */
  bar(look, left, right, top, room, isOpen) {
    const shares = /** @type {Record<string, number[]>} */ ({ wait: [0.4, 0.25], unready: [0.84, 0.1], stop: [0.68, 0.24] });
    const [offset, share] = shares[look] ?? [0.16, 0.56];
    const [y, height, width] = [top + room * offset, room * share, Math.max(right - left, 2)];
    const tip = isOpen ? Math.min(14, width / 2) : 0;
    this.use(look).fillRect(left, y, width - tip, height);
    if (look === "trouble") this.hatch(left, left + width - tip, y, height, "paper");
    if (look === "sandbox" || look === "trouble") this.use(look === "trouble" ? "error" : "warning").strokeRect(left, y, width - tip, height);
    if (isOpen) {
      const pen = this.use("faint");
      pen.setLineDash([2, 2]);
      pen.beginPath();
      pen.moveTo(left + width - tip, y);
      pen.lineTo(left + width, y + height / 2);
      pen.lineTo(left + width - tip, y + height);
      pen.stroke();
      pen.setLineDash([]);
    }
    return look in shares ? null : y + height / 2;
  }

  /** @param {string} look @param {number} x @param {number} top @param {number} room */
  instant(look, x, top, room) {
    const pen = this.use(look === "alarm" ? "error" : look === "mark" ? "ink" : "faint");
    const y = top + room * 0.8;
    if (look === "event") return pen.fillRect(x - 0.5, y - 2, 1.5, 6);
    const corners = look === "mark" ? [[0, -5], [5, 0], [0, 5], [-5, 0]] : [[0, -5], [5, 4], [-5, 4]];
    pen.beginPath();
    corners.forEach(([right, down]) => pen.lineTo(x + right, y + down));
    pen.fill();
  }
}

class Chart {
  /**
   * @param {Lanes} lanes
   * @param {(row: Row, item: Item) => void} onChoose
   * @param {() => void} onView
   */
  constructor(lanes, onChoose, onView) {
    this.lanes = lanes;
    this.onChoose = onChoose;
    this.onView = onView;
    this.box = byId("mr-lanes");
    this.brush = new Brush(/** @type {HTMLCanvasElement} */ (byId("mr-canvas")));
    /** @type {number[]} */
    this.shown = [];
    /** @type {Pin[]} */
    this.pins = [];
    /** @type {Item | null} */
    this.chosen = null;
    this.current = -1;
    this.from = 0;
    this.to = 1;
    this.listen();
  }

  get rowHeight() {
    return this.shown.length <= 9 ? 44 : 24;
  }

  get labelWidth() {
    return Math.min(290, this.box.clientWidth * 0.3);
  }

  /** @param {number} time */
  x(time) {
    return this.labelWidth + ((time - this.from) / (this.to - this.from)) * (this.box.clientWidth - this.labelWidth);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.labelWidth) / (this.box.clientWidth - this.labelWidth)) * (this.to - this.from);
  }

  /** @param {number} time */
  stamp(time) {
    return new Date(this.lanes.origin + time).toISOString().slice(this.lanes.year_known ? 0 : 5, 23).replace("T", " ");
  }

  /** @param {number} time */
  clock(time) {
    return this.stamp(time).slice(-12);
  }

  /** Shows these rows, and those above them in the tree. @param {number[]} rows @param {Pin[]} pins */
  show(rows, pins) {
    const all = new Set(rows);
    for (const row of all) all.add(this.lanes.rows[row].parent ?? row);
    this.shown = [...all].sort((a, b) => a - b);
    this.pins = pins;
    this.current = -1;
    byId("mr-height").style.height = `${AXIS_HEIGHT + Math.max(this.shown.length, 2) * this.rowHeight}px`;
    this.box.scrollTop = 0;
    this.draw();
  }

  /** @param {number} from @param {number} to */
  look(from, to) {
    const span = Math.min(Math.max(to - from, 50), Math.max(this.lanes.end * 1.2, 10000));
    const middle = Math.min(Math.max((from + to) / 2, 0), this.lanes.end);
    [this.from, this.to] = [middle - span / 2, middle + span / 2];
    this.draw();
  }

  /** @param {number} factor @param {number} [at] */
  zoom(factor, at = (this.from + this.to) / 2) {
    this.look(at - (at - this.from) * factor, at + (this.to - at) * factor);
  }

  /** @param {number} time */
  pan(time) {
    this.look(this.from + time, this.to + time);
  }

  draw() {
    const [width, scrolled] = [this.box.clientWidth, this.box.scrollTop];
    const height = Math.min(byId("mr-height").offsetHeight, MOST_HEIGHT);
    this.brush.clear(width, height);
    const first = Math.floor(scrolled / this.rowHeight);
    this.shown.slice(first, first + Math.ceil(height / this.rowHeight) + 1).forEach((row, index) => {
      this.drawRow(row, AXIS_HEIGHT + (first + index) * this.rowHeight - scrolled, first + index === this.current);
    });
    this.drawAxis(width, height);
    this.onView();
  }

  /** @param {number} width @param {number} height */
  drawAxis(width, height) {
    const { brush, lanes } = this;
    brush.use("panel").fillRect(0, 0, width, AXIS_HEIGHT);
    brush.write(`${this.stamp(Math.max(this.from, 0)).slice(0, -13)} UTC`, 8, AXIS_HEIGHT / 2, "faint");
    const least = ((this.to - this.from) * 90) / Math.max(width - this.labelWidth, 1) / 1000;
    const step = 1000 * (TICK_STEPS.find((seconds) => seconds >= least) ?? least);
    for (let time = Math.ceil((lanes.origin + this.from) / step) * step - lanes.origin; time < this.to; time += step) {
      const label = step >= 10800000 ? this.stamp(time).slice(-18, -7) : this.clock(time).slice(0, step < 1000 ? 11 : 8);
      brush.pen.globalAlpha = 0.45;
      brush.use("rule").fillRect(this.x(time), 0, 1, height);
      brush.pen.globalAlpha = 1;
      brush.write(label, this.x(time) + 4, AXIS_HEIGHT / 2, "faint");
    }
  }

  /** @param {number} index @param {number} top @param {boolean} isCurrent */
  drawRow(index, top, isCurrent) {
    const { brush, rowHeight, labelWidth } = this;
    const [row, width] = [this.lanes.rows[index], this.box.clientWidth];
    if (row.depth === 0) brush.use("panel").fillRect(0, top, width, rowHeight);
    let watchedUntil = this.from;
    for (const [from, to] of row.coverage === null ? [] : [...this.lanes.coverage[row.coverage], [this.to, this.to]]) {
      if (from > watchedUntil) brush.hatch(this.x(watchedUntil), Math.min(this.x(from), width), top, rowHeight, "shade");
      watchedUntil = Math.max(watchedUntil, to);
    }
    row.items.filter((item) => item[1] >= this.from && item[0] <= this.to).forEach((item) => this.drawItem(item, top));
    this.drawPins(this.pins.filter((pin) => pin.row === index), top);
    brush.use(row.depth === 0 ? "panel" : "paper").fillRect(0, top, labelWidth, rowHeight);
    const fits = Math.floor((labelWidth - 12 - row.depth * 12) / 6.6);
    const label = row.label.length > fits ? `${row.label.slice(0, fits / 2 - 1)}…${row.label.slice(-fits / 2)}` : row.label;
    brush.write(label, 8 + row.depth * 12, top + rowHeight / 2, row.depth > 1 ? "faint" : "ink", row.depth === 0 ? "600 12px" : "12px");
    brush.use("rule").fillRect(0, top + rowHeight - 0.5, width, 0.5);
    if (isCurrent) brush.use("focus").strokeRect(1, top + 1, labelWidth - 2, rowHeight - 2);
  }

  /** @param {Item} item @param {number} top */
  drawItem(item, top) {
    const { brush, rowHeight } = this;
    const [from, to, name, look, , , isOpen] = item;
    const [left, right] = [Math.max(this.x(from), this.labelWidth - 2), Math.min(this.x(Math.min(to, this.lanes.end)), this.box.clientWidth + 20)];
    if (INSTANTS.includes(look)) {
      brush.instant(look, left, top, rowHeight);
    } else {
      const middle = brush.bar(look, left, right, top, rowHeight, isOpen);
      const texts = [`${this.lanes.words[name]}${isOpen ? "" : `, ${length(to - from)}`}`, this.lanes.words[name]];
      const text = texts.find((text) => text.length * 6.2 + 22 < right - left);
      if (middle !== null && text) brush.write(text, left + 12, middle + 1, "on-bar", "11px");
    }
    if (item === this.chosen) brush.use("focus").strokeRect(left - 4, top + 1, Math.max(right - left, 0) + 8, rowHeight - 2);
  }

  /** A finding's lines, numbered as in its story. Those that would overlap stand side by side. @param {Pin[]} pins @param {number} top */
  drawPins(pins, top) {
    let free = 0;
    for (const pin of pins.filter((pin) => pin.time >= this.from && pin.time <= this.to)) {
      const x = Math.max(this.x(pin.time), free);
      const pen = this.brush.use("ink");
      pen.fillRect(this.x(pin.time) - 0.5, top + 8, 1, this.rowHeight - 10);
      pen.beginPath();
      pen.arc(x, top + 8, 7.5, 0, 2 * Math.PI);
      pen.fill();
      this.brush.write(String(pin.number), x - (pin.number > 9 ? 6 : 3.3), top + 9, "paper", "700 11px");
      free = x + 16;
    }
  }

  /** The row and the item under the pointer: the nearest mark, or else the shortest bar. @param {MouseEvent} event */
  hit(event) {
    const position = Math.floor((event.offsetY + this.box.scrollTop - AXIS_HEIGHT) / this.rowHeight);
    const row = event.offsetY > AXIS_HEIGHT ? this.lanes.rows[this.shown[position]] : undefined;
    /** @param {Item} item */
    const cost = (item) => (INSTANTS.includes(item[3]) ? Math.abs(this.x(item[0]) - event.offsetX) : 10 + item[1] - item[0]);
    const under = (row?.items ?? []).filter((item) => this.x(item[0]) - 4 <= event.offsetX && event.offsetX <= this.x(item[1]) + 4);
    return { position, row, item: event.offsetX < this.labelWidth ? undefined : under.sort((a, b) => cost(a) - cost(b)).at(0) };
  }

  /** @param {number} position @param {Item | undefined} item */
  choose(position, item) {
    this.current = Math.min(Math.max(position, 0), this.shown.length - 1);
    this.chosen = item ?? null;
    const top = this.current * this.rowHeight;
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, top + this.rowHeight + AXIS_HEIGHT - this.box.clientHeight), top);
    if (item) this.onChoose(this.lanes.rows[this.shown[this.current]], item);
    if (item && (item[1] < this.from || item[0] > this.to)) this.pan(item[0] - (this.from + this.to) / 2);
    this.draw();
  }

  /** @param {number} rows @param {number} items */
  step(rows, items) {
    const position = Math.min(Math.max(this.current + rows, 0), this.shown.length - 1);
    const inOrder = [...(this.lanes.rows[this.shown[position]]?.items ?? [])].sort((a, b) => a[0] - b[0]);
    const at = this.chosen === null || rows !== 0 ? -1 : inOrder.indexOf(this.chosen);
    this.choose(position, at < 0 ? inOrder.find((item) => item[1] >= this.from) : (inOrder[at + items] ?? inOrder[at]));
  }

  listen() {
    const canvas = this.brush.canvas;
    let dragged = 0;
    this.box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
    canvas.addEventListener("pointerdown", () => (dragged = 0));
    canvas.addEventListener("pointermove", (event) => {
      const { row, item } = this.hit(event);
      canvas.title = item ? this.lanes.words[item[2]] : (row?.about ?? "");
      if (event.buttons === 1) {
        dragged += Math.abs(event.movementX);
        this.pan(this.timeAt(0) - this.timeAt(event.movementX));
      }
    });
    canvas.addEventListener("click", (event) => {
      const { position, row, item } = this.hit(event);
      if (row && dragged < 5) this.choose(position, item);
    });
    canvas.addEventListener("dblclick", (event) => this.zoom(0.4, this.timeAt(event.offsetX)));
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 200))), this.timeAt(event.offsetX));
    }, { passive: false });
    this.box.addEventListener("keydown", (event) => {
      const across = (/** @type {number} */ way) => (event.shiftKey ? this.pan((way * (this.to - this.from)) / 5) : this.step(0, way));
      const actions = /** @type {Record<string, () => void>} */ ({
        ArrowUp: () => this.step(-1, 0),
        ArrowDown: () => this.step(1, 0),
        ArrowLeft: () => across(-1),
        ArrowRight: () => across(1),
        "+": () => this.zoom(0.5),
        "=": () => this.zoom(0.5),
        "-": () => this.zoom(2),
        0: () => byId("mr-reset").click(),
      });
      if (!Object.hasOwn(actions, event.key) || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      actions[event.key]();
    });
  }
}
