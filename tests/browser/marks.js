// Reads what a report page was given, and holds each mark against the text of its line.

import { gunzipSync } from "node:zlib";

/** A line may miss its mark by this many milliseconds, as the API keeps whole seconds. */
const SLACK = 2001;

const JOURNAL_LINE = /^([A-Z][a-z]{2} [ \d]\d) (\d\d:\d\d:\d\d(?:\.\d+)?) (\S+) [\w.-]+(?:\[\d+\])?: /;
const DATED = /(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(?:Z| \+0000)/g;

function scriptText(html, id) {
  return new RegExp(`id="${id}">([^<]*)<`).exec(html)[1];
}

/** The page's findings and rows, and every bar, instant and pin as a mark. Times are milliseconds since 1970. */
export function readPage(html) {
  const data = JSON.parse(scriptText(html, "mr-data"));
  const packed = JSON.parse(gunzipSync(Buffer.from(scriptText(html, "mr-lines"), "base64")));
  const lines = packed.map(([path, number, text]) => ({ path, number, text }));
  const mark = (row, from, to, name, look, line, detail) =>
    ({ row: data.rows[row], from: data.origin + from, to: data.origin + to, name, look, line: lines[line], detail });
  const items = data.items.flatMap((items, row) =>
    items.map(([from, to, name, look, line, detail]) => mark(row, from, to, data.words[name], look, line, data.words[detail])));
  const pinsOf = (finding) => finding.steps.filter((step) => step.row !== null).map((step) => mark(step.row, step.time, step.time, step.note, "pin", step.line, ""));
  const findings = data.findings.map((finding) => ({ ...finding, pins: pinsOf(finding) }));
  return { rows: data.rows, findings, marks: [...items, ...findings.flatMap((finding) => finding.pins)] };
}

const shortName = (node) => node.split(".")[0];

/**
 * A line's own time and those that it tells of. A deletion is stamped with the end of its grace, so gives none.
 * Nor does the middle of a long line.
 */
function timesIn(text, year) {
  const [, day, clock] = JOURNAL_LINE.exec(text) ?? [];
  const told = text.includes("deletionTimestamp") || text.startsWith("…") ? [] : [...text.matchAll(DATED)];
  return [...(day ? [`${day} ${year} ${clock} UTC`] : []), ...told.map(([, day, clock]) => `${day}T${clock}Z`)].map(Date.parse);
}

/** The marks whose line is of another node or another time, and how many could be held against each. */
export function audit({ rows, marks }) {
  const nodes = new Set(rows.filter((row) => row.node).map((row) => shortName(row.node)));
  const result = { wrong: [], byNode: 0, byTime: 0 };
  for (const { row, from, to, name, line } of marks.filter((mark) => mark.line)) {
    const blame = (what) => result.wrong.push(`${what}: ${name} of ${row.label} on ${row.node} at ${new Date(from).toISOString()} cites ${line.path}:${line.number}: ${line.text.slice(0, 120)}`);
    const host = shortName(JOURNAL_LINE.exec(line.text)?.[3] ?? "");
    if (row.node && nodes.has(host)) {
      result.byNode++;
      if (host !== shortName(row.node)) blame("another node");
    }
    const times = timesIn(line.text, new Date(from).getUTCFullYear());
    if (times.length > 0) {
      result.byTime++;
      if (!times.some((time) => from - SLACK <= time && time <= to + SLACK)) blame("another time");
    }
  }
  return result;
}
