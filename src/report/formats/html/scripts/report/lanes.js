// Which rows to show for a filter or a finding, and over what time.

/** The containers of several pods get their lanes only if there are no more than this. */
const FEW_CONTAINERS = 8;

/** The filter narrows a finding's rows, but never hides one that holds a pin. @param {Finding} finding @param {Matches} matches */
function rowsOfFinding(finding, matches) {
  const pinned = finding.steps.flatMap((step) => (step.row === null ? [] : [rows[step.row]]));
  return [...(matches.findings.get(finding) ?? matchOf(finding, () => true)).rows, ...pinned];
}

/** Adds headings, containers, and what the cluster and the rows' nodes went through in `period`. @param {Row[]} own @param {Period} period */
function withSurroundings(own, [from, to]) {
  const headings = new Set(own.map(headingOf));
  const isBeside = (/** @type {Row} */ row) => row.role === "context" && row.items.some((item) => item.from <= to && item.to >= from);
  const places = rows.filter((row) => row.role === "heading" && (row.node === undefined ? own.length > 0 : headings.has(row)));
  const context = places.flatMap((heading) => heading.children.filter(isBeside));
  const pods = [...new Set(own)].filter((row) => row.pod);
  const all = pods.flatMap((pod) => pod.children);
  const containers = pods.length === 1 || all.length <= FEW_CONTAINERS ? all : [];
  return [...new Set([...own, ...headings, ...context, ...context.map(headingOf), ...containers])].sort((a, b) => a.index - b.index);
}

/** What a heading shows once the lanes under it have scrolled away, trouble on top. @param {Row} heading */
function contextItems(heading) {
  const items = heading.children.filter((row) => row.role === "context").flatMap((row) => row.items);
  const layer = (/** @type {Item} */ item) => (isInstant(item) ? 2 : Number(item.look === "trouble"));
  return items.sort((a, b) => layer(a) - layer(b));
}

/** @returns {Period} */
function wholePeriod() {
  return page.window ?? [-page.end * 0.01, page.end * 1.01];
}

/** Leaves room after the last pin for its note. @param {Finding} finding @returns {Period} */
function periodOfFinding({ zoom: [from, to] }) {
  const margin = Math.max((to - from) * 0.12, 3000);
  return [from - margin / 2, to + 3 * margin];
}

/** All that is drawn in the rows, as far as the page's own window goes. @param {Row[]} own @returns {Period} */
function periodOfRows(own) {
  const items = own.flatMap((row) => [row, ...row.children]).flatMap((row) => row.items);
  const [start, end] = page.window ?? [0, page.end];
  const from = Math.max(start, items.reduce((least, item) => Math.min(least, item.from), Infinity));
  const to = Math.min(end, items.reduce((most, item) => Math.max(most, item.to), -Infinity));
  const margin = Math.max((to - from) * 0.04, 1000);
  return from <= to ? [from - margin, to + margin] : wholePeriod();
}
