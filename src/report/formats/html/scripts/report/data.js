// What the page was given, unpacked. Times are milliseconds after `page.origin`.

/**
 * @typedef {[number, number]} Period
 * @typedef {[number, number, number, string, number | null, number, boolean, number | null]} PackedItem
 * @typedef {{from: number, to: number, name: string, look: string, line: number | null, detail: string, isOpen: boolean,
 *   finding: Finding | null, row: number}} Item
 * @typedef {{role: "heading" | "context" | "subject" | "container", label: string, note?: string, parent: number | null,
 *   node?: string, namespace?: string, pod?: string, uid?: string, ids?: string[]}} PackedRow
 * @typedef {PackedRow & {index: number, items: Item[], children: Row[]}} Row
 * @typedef {{time: number | null, when: string | null, subject: string, note: string, line: number, row: number | null}} Step
 * @typedef {{summary: number, rows: number[], nodes: string[], others: PodName[]}} Member
 * @typedef {{id: string, rule: string, severity: string, summary: string, detail: string, quotes: string[], tags: string, chain: string,
 *   interrupted: string | null, like_bug: string | null, next: string, command: string | null, known_issue: string | null,
 *   root: number | null, cause: number | null, members: Member[], zoom: Period, steps: Step[]}} Finding
 * @typedef {{wording: string, count: number, period: Period, pods: string, line: number}} UnknownErrors
 * @typedef {{title: string, verdict: string, headline: string, about: string[], alerts: string[], notes: string[]}} Head
 * @typedef {{head: Head, origin: number, end: number, year_known: boolean, pasted_at: number | null,
 *   window: Period | null, words: string[], rows: PackedRow[], items: PackedItem[][], watched: [string, Period[]][],
 *   writes: [number, number, number, boolean][], findings: Finding[], unknown_errors: UnknownErrors[]}} Page
 */

const page = /** @type {Page} */ (pageData());

/** When each node's journal was running. */
const watched = new Map(page.watched);

/** @type {Row[]} */
const rows = page.rows.map((row, index) => ({
  ...row,
  index,
  children: [],
  items: page.items[index].map(([from, to, name, look, line, detail, isOpen, finding]) => ({
    from, to, look, line, isOpen,
    name: page.words[name],
    detail: page.words[detail],
    finding: finding === null ? null : page.findings[finding],
    row: index,
  })),
}));
rows.forEach((row) => parentOf(row)?.children.push(row));

/** @param {Row} row */
function parentOf(row) {
  return row.parent === null ? null : rows[row.parent];
}

/** @param {Row} row @returns {Row} */
function headingOf(row) {
  const parent = parentOf(row);
  return parent ? headingOf(parent) : row;
}

/** @param {Finding} finding */
function rootOf(finding) {
  return finding.root === null ? finding : page.findings[finding.root];
}

/** A row's whole name. @param {Row} row @returns {string} */
function describe(row) {
  if (row.role === "container") return `${row.label} in ${describe(parentOf(row) ?? headingOf(row))}`;
  if (row.role === "heading") return row.node || row.label;
  const name = row.pod ? [row.namespace, row.pod].filter(Boolean).join("/") : row.label;
  return `${name}${row.uid ? ` (${row.uid})` : ""}${row.node ? ` on ${row.node}` : ""}`;
}

/** @type {Promise<[string, number, string, string | null, string | null][]> | undefined} */
let unpacked;

/** @param {number} index */
async function rawLine(index) {
  if (!unpacked) {
    const bytes = Uint8Array.from(atob(byId("mr-lines").textContent ?? ""), (character) => character.charCodeAt(0));
    unpacked = new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
  }
  const [path, number, text, notice, command] = (await unpacked)[index];
  return { path, number, text, notice, command };
}
