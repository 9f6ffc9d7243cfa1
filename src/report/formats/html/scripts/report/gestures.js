// What the pointer and the keyboard do in the chart.

/** @typedef {{choose: (choice: Choice) => void, zoom: (factor: number, at?: number) => void, reset: () => void}} ChartActions */

/** A press that moves further than this many pixels is no click. */
const LEAST_DRAG = 5;

/** @param {Chart} chart @param {ChartActions} actions */
function listenToPointer(chart, actions) {
  const { viewport, brush: { canvas } } = chart;
  let dragged = 0;
  canvas.addEventListener("pointerdown", () => (dragged = 0));
  canvas.addEventListener("pointermove", (event) => {
    const hit = viewport.hit(event);
    canvas.title = hit?.pin?.step.note ?? hit?.item?.name ?? (hit ? describe(hit.lane.row) : "");
    canvas.style.cursor = hit?.pin || hit?.item || hit?.isLabel ? "pointer" : "grab";
    if (event.buttons !== 1) return;
    dragged += Math.abs(event.movementX);
    chart.pan(viewport.timeAt(0) - viewport.timeAt(event.movementX));
  });
  canvas.addEventListener("click", (event) => {
    const hit = dragged < LEAST_DRAG ? viewport.hit(event) : null;
    if (hit?.pin || hit?.item) actions.choose({ step: hit.pin?.step, item: hit.item });
    else if (hit?.isLabel) chart.look(periodOfRows([hit.lane.row]));
  });
  canvas.addEventListener("dblclick", (event) => event.offsetX > viewport.labelWidth && actions.zoom(0.4, viewport.timeAt(event.offsetX)));
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    actions.zoom(Math.exp(Math.max(-1, Math.min(1, event.deltaY / 200))), viewport.timeAt(event.offsetX));
  }, { passive: false });
}

/** Moves `down` lanes, or `across` items in the current lane. @param {Chart} chart @param {ChartActions} actions @param {number} down @param {number} across */
function moveCursor(chart, actions, down, across) {
  const { lanes } = chart.viewport;
  const lane = lanes.at(Math.min(Math.max(lanes.findIndex((lane) => lane.row === chart.current) + down, 0), lanes.length - 1));
  if (!lane) return;
  const inOrder = [...lane.items].sort((a, b) => a.from - b.from);
  const at = inOrder.findIndex((item) => item === chart.chosen);
  const item = at < 0 ? (inOrder.find((item) => item.to >= chart.period[0]) ?? inOrder.at(-1)) : (inOrder[at + across] ?? inOrder[at]);
  const isInView = item && item.to >= chart.period[0] && item.from <= chart.period[1];
  if (item && (isInView || across !== 0)) return actions.choose({ item });
  actions.choose({});
  chart.current = lane.row;
  chart.scrollTo(lane);
  chart.draw();
}

/** @param {Chart} chart @param {ChartActions} actions */
function listenToKeys(chart, actions) {
  chart.box.addEventListener("keydown", (event) => {
    const across = (/** @type {number} */ way) =>
      event.shiftKey ? chart.pan((way * (chart.period[1] - chart.period[0])) / 5) : moveCursor(chart, actions, 0, way);
    const keys = /** @type {Record<string, () => void>} */ ({
      ArrowUp: () => moveCursor(chart, actions, -1, 0),
      ArrowDown: () => moveCursor(chart, actions, 1, 0),
      ArrowLeft: () => across(-1),
      ArrowRight: () => across(1),
      Enter: () => chart.current && chart.look(periodOfRows([chart.current])),
      "+": () => actions.zoom(0.5),
      "=": () => actions.zoom(0.5),
      "-": () => actions.zoom(2),
      0: actions.reset,
    });
    // With these the keys are the browser's, such as Alt+Left for Back.
    if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
