// Times and lengths, in the words that the other formats use.

/** @param {number} milliseconds */
function duration(milliseconds) {
  const seconds = milliseconds / 1000;
  if (seconds < 100) return `${Number(seconds.toFixed(seconds < 1 ? 3 : 1))} s`;
  if (seconds < 300) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${(seconds / 3600).toFixed(1)} h` : `${(seconds / 86400).toFixed(1)} days`;
}

/** @param {number} time */
function isoTime(time) {
  return new Date(page.origin + time).toISOString();
}

/** Without the year if that is a stand-in. @param {number} time */
function day(time) {
  return isoTime(time).slice(page.year_known ? 0 : 5, -14);
}

/** @param {number} time */
function clock(time) {
  return isoTime(time).slice(-13, -1);
}

/** How long before an undated paste, or null if the page has dates. @param {number} time */
function age(time) {
  if (page.pasted_at === null) return null;
  const length = Math.round(page.pasted_at - time);
  return length > 0 ? `${duration(length)} ago` : "when pasted";
}

/** @param {number} time */
function stamp(time) {
  return age(time) ?? `${day(time)} ${clock(time)}`;
}

/** `10:12:00 to 10:13:07`, with days if they differ. @param {Period} period */
function periodText([from, to]) {
  return [from, to].map((time) => age(time) ?? (day(from) === day(to) ? clock(time) : stamp(time)).slice(0, -4)).join(" to ");
}
