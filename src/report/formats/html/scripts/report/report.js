// Ties the filter, the stories, the chart and the address together.

const filter = /** @type {HTMLInputElement} */ (byId("mr-filter"));
const allLanes = /** @type {HTMLInputElement} */ (byId("mr-all-lanes"));
const stories = new Stories({ chooseFinding, choose });
const chart = new Chart(afterMove);
const address = new Address(() => fieldsOfView(currentView()), restore);

/** What is on show. Its period and top are the chart's. @type {View} */
let shown = { finding: null, query: "" };

/** It opens again when the filter matches it again, as a half-typed one may not. @type {Finding | null} */
let lastChosen = null;

/** @returns {View} */
function currentView() {
  return { ...shown, period: chart.period, top: chart.box.scrollTop };
}

/** @param {View} view */
function show(view) {
  [shown, lastChosen] = [view, view.finding];
  if (filter.value !== view.query) filter.value = view.query;
  const matches = stories.narrow(view.query);
  const finding = view.finding && stories.isListed(view.finding) ? view.finding : null;
  const only = view.allLanes ? null : finding;
  const own = only ? rowsOfFinding(only, matches) : matches.rows;
  const suited = only ? periodOfFinding(only) : view.query.trim() ? periodOfRows(own) : wholePeriod();
  Object.assign(allLanes, { checked: !only, disabled: !finding });
  byId("mr-bad-link").hidden = true;
  stories.open(finding);
  chart.show(own, finding?.steps ?? [], suited, view.period ?? suited);
  choose(view.choice ?? {}, false);
  if (view.top !== undefined) chart.box.scrollTop = view.top;
  address.update();
}

/** Shows a view as a new entry of the history. @param {View} view */
function go(view) {
  address.go(() => show(view));
}

/** @param {URLSearchParams} fields */
function restore(fields) {
  show(viewOfFields(fields));
  if (!fields.get("finding") || shown.finding) return;
  const textContent = `The link names the finding ${fields.get("finding")}, which is not on this page. The link may be for another input, or for a page made with other options.`;
  Object.assign(byId("mr-bad-link"), { textContent, hidden: false });
}

function afterMove() {
  // The margins of an undated chart reach past the paste, where nothing has an age.
  const period = page.pasted_at === null ? `, ${periodText(chart.period)} (${duration(chart.period[1] - chart.period[0])})` : "";
  const text = `${chart.viewport.lanes.length} of ${count(rows.length, "lane")}${period}`;
  if (byId("mr-view").textContent !== text) byId("mr-view").textContent = text;
  address.update();
}

/** Zooming out to the whole time leaves a finding's own lanes too. @param {number} factor @param {number} [at] */
function zoom(factor, at) {
  chart.zoom(factor, at);
  const [[from, to], [start, end]] = [chart.period, page.window ?? [0, page.end]];
  if (factor > 1 && to - from >= end - start && !allLanes.checked) setAllLanes(true);
}

/** @param {boolean} allLanes */
function setAllLanes(allLanes) {
  go({ ...currentView(), allLanes, top: undefined });
}

/** The filter stays, unless it would hide the finding. @param {Finding} finding */
function chooseFinding(finding) {
  go({ finding, query: stories.isListed(finding) ? shown.query : "" });
}

function applyFilter() {
  const [finding, query] = [lastChosen, filter.value];
  show({ finding: finding && stories.narrow(query).findings.has(finding) ? finding : null, query, allLanes: query.trim() !== "" });
  lastChosen = finding;
}

function reset() {
  go({ finding: null, query: "" });
}

/** An empty choice closes the pane. @param {Choice} choice @param {boolean} [mayMove] Whether to bring it into view. */
async function choose(choice, mayMove = true) {
  const { step, item, errors } = choice;
  shown = { ...shown, choice };
  stories.markStep(step ?? null);
  chart.choose(item ?? step ?? null, mayMove);
  address.update();
  const detail = item ? detailOfItem(item) : step ? detailOfStep(step) : errors && detailOfErrors(errors);
  if (!detail) return closeDetail();
  const [pane, finding] = [await showDetail(detail, unchoose), item?.finding];
  if (pane && finding && finding !== stories.chosen) addButton(pane, "link", "Open its finding", () => openFromChart(finding));
  if (pane) uncover(chart);
}

function unchoose() {
  if (byId("mr-detail").contains(document.activeElement)) chart.box.focus({ preventScroll: true });
  choose({});
}

/** @param {Finding} finding */
function openFromChart(finding) {
  chooseFinding(finding);
  chart.box.focus({ preventScroll: true });
  stories.box.scrollIntoView({ block: "nearest" });
}

function start() {
  showHead();
  showLegend();
  showUnknownErrors((errors) => choose({ errors }));
  listenToPointer(chart, { choose, zoom, reset });
  listenToKeys(chart, { choose, zoom, reset });
  listenToPane(chart, unchoose);
  address.followTyping(filter, applyFilter);
  allLanes.addEventListener("input", () => setAllLanes(allLanes.checked));
  chart.box.addEventListener("scroll", () => address.update());
  byId("mr-zoom-in").addEventListener("click", () => zoom(0.5));
  byId("mr-zoom-out").addEventListener("click", () => zoom(2));
  byId("mr-reset").addEventListener("click", reset);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    showLegend();
    chart.draw();
  });
  address.restore();
  byId("mr").dataset.drawnAt = String(Math.round(performance.now()));
}

start();
