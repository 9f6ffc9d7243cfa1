// Lists of runs: those of a signature, and those of each verdict.

/** The rest of a list waits behind a click. */
const RUNS_IN_VIEW = 5;

const VERDICTS = [
  { verdict: "problems", text: "had problems" },
  { verdict: "inconclusive", text: "showed no problem, but had too little data to show health (inconclusive)" },
  { verdict: "clear", text: "had no problems" },
];

/** @param {Element} list @param {Run} run @param {string} [badge] */
function addRun(list, run, badge) {
  const entry = add(list, "li");
  addLink(entry, run.run);
  const facts = [run.run_time && minute(run.run_time), run.version, !run.complete && "incomplete"];
  add(entry, "span", "faint", facts.filter(Boolean).map((fact) => ` · ${fact}`).join(""));
  if (badge) add(entry, "span", "badge first", badge);
}

/** A list that is built when it is opened. @param {Element} parent @param {string} summary @param {Run[]} runs */
function addFoldedRuns(parent, summary, runs) {
  const folded = add(parent, "details");
  add(folded, "summary", "", summary);
  const list = add(folded, "ul", "runs");
  folded.addEventListener("toggle", () => runs.forEach((run) => addRun(list, run)), { once: true });
  return folded;
}

/** Only a run with a date can be the first. @param {Element} parent @param {Signature} total */
function addRunsOfSignature(parent, total) {
  const [counted, list] = [runsAt(total.counted), add(parent, "ul", "runs")];
  const first = timesOf(counted).length === counted.length ? "first" : "first of those with a date";
  counted.slice(0, RUNS_IN_VIEW).forEach((run, index) => addRun(list, run, index === 0 && run.run_time ? first : ""));
  const rest = counted.slice(RUNS_IN_VIEW);
  if (rest.length > 0) addFoldedRuns(parent, count(rest.length, "more run"), rest);
  if (total.routine.length > 0) addFoldedRuns(parent, `It was only routine in ${count(total.routine.length, "run")}`, runsAt(total.routine));
}

function showVerdicts() {
  for (const { verdict, text } of VERDICTS) {
    const runs = runsWith(verdict);
    if (runs.length > 0) addFoldedRuns(byId("mr-runs"), `${count(runs.length, "run")} ${text}`, runs).className = `verdict ${verdict}`;
  }
}
