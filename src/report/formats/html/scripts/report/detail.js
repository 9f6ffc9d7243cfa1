// The pane that shows what is chosen, with its raw line. It stays at the foot of the window.

/** @typedef {{title: string, texts: string[], line: number | null}} Detail */

/** A longer line is folded to its first rows until it is asked for. */
const LONGEST_UNFOLDED = 600;

/** Lines unpack in the background, and only the latest choice may be shown. */
let latestDetail = 0;

function closeDetail() {
  latestDetail++;
  byId("mr-detail").hidden = true;
  byId("mr-detail").replaceChildren();
}

/** Gives the pane, or null if something else was chosen meanwhile. @param {Detail} detail @param {() => void} onClose */
async function showDetail({ title, texts, line }, onClose) {
  const own = ++latestDetail;
  const raw = line === null ? null : await rawLine(line);
  if (own !== latestDetail) return null;
  const pane = byId("mr-detail");
  pane.replaceChildren();
  pane.hidden = false;
  addButton(pane, "close", "Close", onClose);
  add(add(pane, "p"), "b", "", title);
  texts.filter(Boolean).forEach((text) => add(pane, "p", "", text));
  if (raw) addRawLine(pane, raw);
  else add(pane, "p", "faint", "No single line of the input shows this.");
  if (window !== window.parent) revealInFrame(pane);
  return pane;
}

/** Prow's lens is as tall as its content, so the pane cannot stay in view. The lens grows a moment later. @param {Element} pane */
function revealInFrame(pane) {
  const reveal = () => pane.scrollIntoView({ block: "nearest" });
  reveal();
  window.addEventListener("resize", reveal, { signal: AbortSignal.timeout(1000) });
}

/** @param {Element} pane @param {Awaited<ReturnType<typeof rawLine>>} raw */
function addRawLine(pane, { path, number, text, notice, command }) {
  const shown = add(pane, "pre", "raw", text);
  const place = add(pane, "p", "faint place", `${path}:${number}`);
  if (text.length > LONGEST_UNFOLDED) {
    const toggle = addButton(pane, "link", "", () => setFolded(!shown.classList.contains("folded")));
    const setFolded = (/** @type {boolean} */ isFolded) => {
      shown.classList.toggle("folded", isFolded);
      toggle.textContent = isFolded ? "Expand the line" : "Collapse the line";
    };
    place.before(toggle);
    setFolded(true);
  }
  if (notice) add(pane, "p", "faint cut", command ? `${notice} To see all of it, run:` : notice);
  if (command) add(pane, "pre", "command", command);
}

/** Scrolls the chosen mark and the focused control clear of the pane. If only one fits, it is the control. @param {Chart} chart */
function uncover(chart) {
  const pane = byId("mr-detail");
  if (pane.hidden || window !== window.parent) return;
  const edge = pane.getBoundingClientRect().top - REACH;
  const control = document.activeElement?.closest("#mr :is(button, summary, input, a):not(#mr-detail *)")?.getBoundingClientRect();
  const ofMark = Math.min(chart.raiseCurrentAbove(edge), control?.top ?? Infinity);
  window.scrollBy(0, Math.max(ofMark, (control?.bottom ?? 0) - edge, 0));
}

/** @param {Chart} chart @param {() => void} onClose */
function listenToPane(chart, onClose) {
  new ResizeObserver(() => uncover(chart)).observe(byId("mr-detail"));
  document.addEventListener("keyup", (event) => event.key === "Tab" && uncover(chart));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    // Or else it would empty the filter too.
    if (!byId("mr-detail").hidden) event.preventDefault();
    onClose();
  });
}

/** @param {Item} item @returns {Detail} */
function detailOfItem(item) {
  const length = isInstant(item) ? "" : `, for ${duration(item.to - item.from)}`;
  const texts = [describe(rows[item.row]), item.detail, item.isOpen ? "No line shows when this ended." : ""];
  return { title: `${item.name}: ${stamp(item.from)}${length}`, texts, line: item.line };
}

/** @param {Step} step @returns {Detail} */
function detailOfStep(step) {
  const when = step.when ?? (step.time === null ? "" : stamp(step.time));
  return { title: `${step.subject}: ${step.note}${when && ` (${when})`}`, texts: [], line: step.line };
}

/** @param {UnknownErrors} errors @returns {Detail} */
function detailOfErrors(errors) {
  return { title: `The first of ${count(errors.count, "line")}, ${periodText(errors.period)}`, texts: [errors.pods], line: errors.line };
}
