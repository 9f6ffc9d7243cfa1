// The sweep's verdict, and its signatures as the user filters and orders them.

const PAGE_SIZE = 100;
const SEVERITIES = ["critical", "error", "warning", "info"];

/** Each gives a key that sorts in rising order. Ties keep the sweep's own order. @type {Record<string, (total: Signature) => number>} */
const ORDERS = {
  "most runs with the problem": () => 0,
  "most runs, routine too": (total) => -total.counted.length - total.routine.length,
  "worst first": (total) => SEVERITIES.indexOf(total.severity),
  "newest first": (total) => -(timesOf(runsAt(total.counted)).at(0) ?? 0),
};

const filter = /** @type {HTMLInputElement} */ (byId("mr-filter"));
const withRoutine = /** @type {HTMLInputElement} */ (byId("mr-routine"));
const order = /** @type {HTMLSelectElement} */ (byId("mr-order"));
const address = new Address(fieldsOfControls, restore);

/** How many pages of signatures are on show. */
let pages = 1;

function fieldsOfControls() {
  return {
    filter: filter.value,
    order: order.selectedIndex > 0 && order.value,
    routine: withRoutine.checked !== sweep.shows_routine && (withRoutine.checked ? "yes" : "no"),
    pages: pages > 1 && pages,
  };
}

/** @param {URLSearchParams} fields */
function restore(fields) {
  filter.value = fields.get("filter") ?? "";
  order.selectedIndex = Math.max(Object.keys(ORDERS).indexOf(fields.get("order") ?? ""), 0);
  withRoutine.checked = fields.has("routine") ? fields.get("routine") === "yes" : sweep.shows_routine;
  showSignatures(Math.max(Number(fields.get("pages")) || 1, 1));
}

/** @param {Signature} total */
function addSignature(total) {
  const card = add(byId("mr-signatures"), "article", `story ${total.is_grep ? "info" : total.severity}`);
  const title = add(card, "p");
  add(title, "span", "badge", total.is_grep ? "search" : total.severity);
  add(title, "b", "", total.signature);
  add(add(card, "p"), "span", "rate", `${total.rate}. `).after(total.seen);
  addPlot(card, runsAt(total.counted));
  add(card, "pre", "", total.summary);
  if (total.known_issue) addLink(add(card, "p", "", "Known issue: "), total.known_issue);
  addRunsOfSignature(card, total);
}

function matchingSignatures() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {Signature} total @param {string} word */
  const has = (total, word) => [total.signature, ...runsAt(total.counted).map(({ run }) => run)].some((name) => name.toLowerCase().includes(word));
  const key = ORDERS[order.value];
  return sweep.signatures.filter((total) => words.every((word) => has(total, word))).sort((a, b) => key(a) - key(b));
}

/** Adds the signatures that its pages still lack. */
function fillPages() {
  const [matching, list] = [matchingSignatures(), byId("mr-signatures")];
  const wanted = matching.filter((total) => withRoutine.checked || total.severity !== "info");
  wanted.slice(list.childElementCount, pages * PAGE_SIZE).forEach(addSignature);
  const hidden = matching.length - wanted.length;
  byId("mr-view").textContent = `Showing ${list.childElementCount} of ${count(sweep.signatures.length, "signature")}.${hidden > 0 ? ` Hidden as routine: ${hidden}.` : ""}`;
  byId("mr-more").hidden = list.childElementCount === wanted.length;
}

function showSignatures(wanted = 1) {
  pages = wanted;
  byId("mr-signatures").replaceChildren();
  fillPages();
}

function showMore() {
  pages++;
  fillPages();
  address.update();
}

/** It counts as the list of runs does. No problem is an all-clear only if every run shows health. */
function verdictOfSweep() {
  const troubled = runsWith("problems").length;
  const unsure = runsWith("inconclusive").length + sweep.unreadable.length;
  const all = sweep.runs.length + sweep.unreadable.length;
  if (troubled > 0) return ["problems", `problems in ${troubled} of ${count(sweep.runs.length, "run")}`];
  if (unsure > 0) return ["inconclusive", `no problem was seen, but ${unsure} of ${count(all, "run")} had too little data to show health`];
  return ["clear", `no problems found in ${count(all, "run")}`];
}

/** A match of `--grep` is no problem, so it has a sentence of its own. */
function grepSentence() {
  const patterns = sweep.signatures.filter((total) => total.is_grep);
  const matched = new Set(patterns.flatMap((total) => total.counted)).size;
  return patterns.length === 0 ? "" : ` --grep matched in ${count(matched, "run")}.`;
}

function start() {
  const [verdict, text] = verdictOfSweep();
  Object.assign(byId("mr-verdict"), { textContent: `mustread sweep: ${text}.${grepSentence()}`, className: `verdict ${verdict}` });
  document.title = `mustread sweep: ${sweep.headline}`;
  byId("mr-about").textContent = sweep.headline;
  sweep.unreadable.forEach(({ run, reason }) => add(byId("mr-alerts"), "p", "alert", `Could not read ${run}: ${reason}`));
  showVerdicts();
  Object.keys(ORDERS).forEach((name) => add(order, "option", "", name));
  address.followTyping(filter, showSignatures);
  [withRoutine, order].forEach((control) => control.addEventListener("input", () => address.go(showSignatures)));
  byId("mr-more").addEventListener("click", showMore);
  address.restore();
}

start();
