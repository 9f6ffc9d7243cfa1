// What the sweep page was given.

/**
 * @typedef {{run: string, run_time: string | null, version: string | null, complete: boolean, verdict: string}} Run
 * `counted` and `routine` are indices into the sweep's runs, oldest first.
 * @typedef {{signature: string, severity: string, is_grep: boolean, rate: string, seen: string, summary: string,
 *   known_issue: string | null, counted: number[], routine: number[]}} Signature
 * @typedef {{headline: string, shows_routine: boolean, runs: Run[], unreadable: {run: string, reason: string}[],
 *   signatures: Signature[]}} Sweep
 */

const sweep = /** @type {Sweep} */ (pageData());

/** @param {number[]} indices */
function runsAt(indices) {
  return indices.map((index) => sweep.runs[index]);
}

/** @param {string} verdict */
function runsWith(verdict) {
  return sweep.runs.filter((run) => run.verdict === verdict);
}

/** The times of those that have one. @param {Run[]} runs */
function timesOf(runs) {
  return runs.flatMap((run) => (run.run_time ? [Date.parse(run.run_time)] : []));
}

/** @param {number | string} time */
function minute(time) {
  return new Date(time).toISOString().slice(0, 16).replace("T", " ");
}
