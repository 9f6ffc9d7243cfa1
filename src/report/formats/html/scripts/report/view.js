// A view of the report, and its fields in the address.

/**
 * What the pane shows: a numbered line of the finding, an item of the chart, or error lines that no rule knows.
 * @typedef {{step?: Step, item?: Item, errors?: UnknownErrors}} Choice
 * With `allLanes`, the chart has every lane that the filter matches, and not only the finding's. `top` is how far
 * its lanes are scrolled. Where that or the period is left out, the chart takes one that suits the view.
 * @typedef {{finding: Finding | null, query: string, allLanes?: boolean, period?: Period | null, top?: number,
 *   choice?: Choice}} View
 */

/** The date of an undated page is a stand-in, which a link should not show. @param {number} time */
function fieldOfTime(time) {
  return page.pasted_at === null ? isoTime(Math.round(time)) : `${Math.round(time - page.pasted_at)}ms`;
}

/** @param {string} field */
function timeOfField(field) {
  return page.pasted_at === null ? Date.parse(field) - page.origin : parseInt(field) + page.pasted_at;
}

/** Lines and errors count from 1. @param {View} view */
function fieldsOfView({ finding, query, allLanes, period, top, choice: { step, item, errors } = {} }) {
  const [from, to] = period?.map(fieldOfTime) ?? [];
  return {
    finding: finding?.id,
    filter: query,
    lanes: finding !== null && allLanes && "all",
    from,
    to,
    top: top === undefined ? undefined : String(Math.round(top)),
    line: step && (finding?.steps.indexOf(step) ?? -1) + 1,
    mark: item && `${item.row}.${rows[item.row].items.indexOf(item)}`,
    errors: errors && page.unknown_errors.indexOf(errors) + 1,
  };
}

/** An address that names no view opens on the worst story. @param {URLSearchParams} fields @returns {View} */
function viewOfFields(fields) {
  if (!["finding", "filter", "from"].some((name) => fields.has(name))) {
    const worst = page.findings.find((finding) => finding.root === null && finding.severity !== "info");
    return { finding: worst ?? null, query: "", period: page.window };
  }
  const field = (/** @type {string} */ name) => fields.get(name) ?? "";
  const finding = page.findings.find((finding) => finding.id === field("finding")) ?? null;
  const [from, to] = [timeOfField(field("from")), timeOfField(field("to"))];
  const [row, item] = field("mark").split(".").map((number) => parseInt(number));
  return {
    finding,
    query: field("filter"),
    allLanes: field("lanes") === "all",
    period: from < to ? [from, to] : null,
    top: fields.has("top") ? Number(field("top")) : undefined,
    choice: {
      step: finding?.steps[Number(field("line")) - 1],
      item: rows[row]?.items[item],
      errors: page.unknown_errors[Number(field("errors")) - 1],
    },
  };
}
