// One signature's runs over time, against all runs.

const HOUR = 3600000;
const MOST_COLUMNS = 120;

const hours = timesOf(sweep.runs).map((time) => Math.floor(time / HOUR)).sort((a, b) => a - b);
const firstHour = hours.at(0) ?? 0;
const hoursCovered = (hours.at(-1) ?? 0) - firstHour;
const hoursInColumn = Math.floor(hoursCovered / MOST_COLUMNS) + 1;

/** @param {Run[]} runs @returns {number[]} */
function columns(runs) {
  const counts = new Array(Math.floor(hoursCovered / hoursInColumn) + 1).fill(0);
  timesOf(runs).forEach((time) => counts[Math.floor((Math.floor(time / HOUR) - firstHour) / hoursInColumn)]++);
  return counts;
}

const allColumns = columns(sweep.runs);
const inconclusiveColumns = columns(runsWith("inconclusive"));

/** @param {number} column */
function columnStart(column) {
  return minute((firstHour + column * hoursInColumn) * HOUR);
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function addShape(parent, tag, attributes) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, String(value)));
  return parent.appendChild(shape);
}

/** Runs of a single hour make no plot. @param {Element} parent @param {Run[]} runs */
function addPlot(parent, runs) {
  if (hoursCovered === 0) return;
  const [own, most] = [columns(runs), Math.max(...allColumns)];
  const label = `Runs with this signature, in steps of ${hoursInColumn} h`;
  const plot = addShape(parent, "svg", { class: "plot", viewBox: `0 0 ${own.length} ${most}`, preserveAspectRatio: "none", role: "img", "aria-label": label });
  allColumns.forEach((all, index) => {
    if (all === 0) return;
    const [column, unsure] = [addShape(plot, "g", {}), inconclusiveColumns[index]];
    addShape(column, "title", {}).textContent = `${columnStart(index)}: ${own[index]} of ${all}${unsure > 0 ? `; ${unsure} inconclusive` : ""}`;
    addShape(column, "rect", { class: "all", x: index + 0.05, width: 0.9, y: most - all + unsure, height: all - unsure });
    if (unsure > 0) addShape(column, "rect", { class: "unsure", x: index + 0.05, width: 0.9, y: most - all, height: unsure });
    addShape(column, "rect", { class: "own", x: index + 0.2, width: 0.6, y: most - own[index], height: own[index] });
  });
  const ends = add(parent, "div", "ends faint");
  [columnStart(0), `Each bar is ${hoursInColumn} h. The tallest is ${count(most, "run")}.`, `${columnStart(own.length)} UTC`].forEach((text) => add(ends, "span", "", text));
}
