// What a filter matches. Findings are matched lane by lane, so the list and the chart have one answer.

/**
 * A finding's cases that match, and their rows that do.
 * @typedef {{members: Member[], rows: Row[]}} Match
 * @typedef {{query: string, findings: Map<Finding, Match>, rows: Row[]}} Matches
 */

/** @param {PodName[]} pods @param {string[]} nodes @param {string[]} rules @param {string} text @returns {Names} */
function namesOf(pods, nodes, rules, text) {
  const named = pods.map(({ namespace, pod }) => `${namespace ?? ""}/${pod ?? ""}`);
  return { pods, nodes, rules, text: [text, ...named, ...nodes, ...rules].join(" ").toLowerCase() };
}

const rowNames = rows.map((row) => {
  const containers = row.role === "subject" ? row.children.map((container) => container.label) : [];
  return namesOf([row], row.node ? [row.node] : [], [], [row.label, ...containers].join(" "));
});

/** Each row of each case. A case's first row also stands for what has no row of its own. @param {Finding} finding */
function placesOf(finding) {
  return finding.members.flatMap((member) => {
    const drawn = new Set(member.rows.map((row) => rows[row].node));
    const undrawn = member.nodes.filter((node) => !drawn.has(node));
    return member.rows.map((row, index) => {
      const { pods, nodes, text } = rowNames[row];
      const [morePods, moreNodes] = index === 0 ? [member.others, undrawn] : [[], []];
      return { member, row: rows[row], names: namesOf([...pods, ...morePods], [...nodes, ...moreNodes], [finding.rule], text) };
    });
  });
}

const placesOfFindings = new Map(page.findings.map((finding) => [finding, placesOf(finding)]));

/** Sentences name other pods and nodes too, so they count only where no name matches. @param {Finding} finding @param {Test} isWanted */
function matchOf(finding, isWanted) {
  /** @param {(member: Member) => string} sentence */
  const matching = (sentence) => (placesOfFindings.get(finding) ?? []).filter(({ member, names }) =>
    isWanted({ ...names, text: `${names.text} ${sentence(member).toLowerCase()}` }));
  let places = matching(() => "");
  if (places.length === 0) places = matching((member) => page.words[member.summary]);
  if (places.length === 0) places = matching(() => finding.summary);
  return { members: [...new Set(places.map(({ member }) => member))], rows: places.map(({ row }) => row) };
}

/** @param {string} query @returns {Matches} */
function matchesOf(query) {
  const isWanted = parseQuery(query);
  const all = page.findings.map((finding) => /** @type {const} */ ([finding, matchOf(finding, isWanted)]));
  const findings = new Map(all.filter(([, match]) => match.rows.length > 0));
  const named = rows.filter((row) => row.role !== "container" && isWanted(rowNames[row.index]));
  return { query, findings, rows: [...new Set([...named, ...[...findings.values()].flatMap((match) => match.rows)])] };
}
