// A story as a tree from its root to its symptoms, in which each finding can be chosen.

/** Further effects of one cause wait behind a click. */
const BRANCHES_IN_VIEW = 3;

/** @param {Element} parent @param {Finding} finding @param {string} className @param {(finding: Finding) => void} onChoose */
function addFindingButton(parent, finding, className, onChoose) {
  const button = addButton(parent, `finding ${className} ${finding.severity}`, "", () => onChoose(finding));
  button.dataset.id = finding.id;
  add(button, "span", "badge", finding.severity);
  add(button, "span", "summary", finding.summary);
  add(button, "span", "faint tags", ` ${finding.rule}${finding.tags}`);
  return button;
}

/** @param {Element} parent @param {Finding} root @param {Finding[]} parts @param {(finding: Finding) => void} onChoose */
function addChain(parent, root, parts, onChoose) {
  const causeOf = (/** @type {Finding} */ part) => (part.cause === null ? null : page.findings[part.cause]);
  /** @param {Element} parent @param {Finding | null} cause */
  const addBranches = (parent, cause) => {
    const branches = parts.filter((part) => causeOf(part) === cause);
    if (branches.length === 0) return;
    const list = add(parent, "ul", cause ? "effects" : "included");
    branches.forEach((branch, index) => {
      const entry = add(list, "li");
      entry.hidden = index >= BRANCHES_IN_VIEW;
      addFindingButton(entry, branch, "box", onChoose);
      addBranches(entry, branch);
    });
    if (branches.length > BRANCHES_IN_VIEW) addRestButton(list, branches.length - BRANCHES_IN_VIEW);
  };
  const chain = add(parent, "div", "chain");
  if (parts.some((part) => causeOf(part) === root)) {
    const start = addButton(chain, `finding box ${root.severity}`, `The root cause (${root.rule}) led to:`, () => onChoose(root));
    start.dataset.id = root.id;
    addBranches(chain, root);
  }
  if (parts.some((part) => causeOf(part) === null)) add(chain, "p", "faint", "Also part of this problem:");
  addBranches(chain, null);
}

/** @param {Element} list @param {number} rest */
function addRestButton(list, rest) {
  addButton(add(list, "li", "rest"), "link", `Show ${rest} more`, () => {
    showAllBranches(list);
    list.children[BRANCHES_IN_VIEW].querySelector("button")?.focus();
  });
}

/** @param {Element} list */
function showAllBranches(list) {
  list.querySelector(":scope > .rest")?.remove();
  [...list.children].forEach((entry) => entry.removeAttribute("hidden"));
}

/** Opens every list that hides the finding of `button`. @param {Element} button */
function revealInChain(button) {
  for (let entry = button.closest("li[hidden]"); entry?.parentElement; entry = button.closest("li[hidden]")) {
    showAllBranches(entry.parentElement);
  }
}
