// The list of findings. The chosen one's story is open, and shows that finding's lines beside its chain.

/** @typedef {{chooseFinding: (finding: Finding) => void, choose: (choice: Choice) => void}} StoryActions */

/** With its node, if another line has the same subject on another. @param {Step} step @param {Step[]} steps */
function subjectOf(step, steps) {
  const headingOfStep = (/** @type {Step} */ { row }) => (row !== null && rows[row].pod ? headingOf(rows[row]) : null);
  const own = headingOfStep(step);
  const isAmbiguous = steps.some((other) => other.subject === step.subject && (headingOfStep(other) ?? own) !== own);
  return own && isAmbiguous ? `${step.subject} on ${own.label}` : step.subject;
}

/** @param {Element} parent @param {Finding} finding */
function addAdvice(parent, { like_bug, next, command }) {
  if (like_bug) add(parent, "p", "", like_bug);
  addProse(parent, "", next).prepend(add(parent, "b", "", "Next: "));
  if (command) add(parent, "pre", "command", command);
}

class Stories {
  /** @param {StoryActions} actions */
  constructor(actions) {
    this.actions = actions;
    this.box = byId("mr-stories");
    this.routine = document.createElement("details");
    add(this.routine, "summary", "faint");
    /** By root. @type {Map<Finding, HTMLElement>} */
    this.articles = new Map();
    /** @type {Map<Step, HTMLElement>} */
    this.stepButtons = new Map();
    /** @type {Finding | null} */
    this.chosen = null;
    this.matches = matchesOf("");
    for (const root of page.findings.filter((finding) => finding.root === null)) {
      const article = add(root.severity === "info" ? this.routine : this.box, "article", `story ${root.severity}`);
      addFindingButton(article, root, "title", actions.chooseFinding);
      this.articles.set(root, article);
    }
    this.box.append(this.routine);
    this.list();
  }

  /** The list is built only when the filter changes, so that a chosen finding keeps the focus. @param {string} query */
  narrow(query) {
    if (query !== this.matches.query) {
      this.matches = matchesOf(query);
      this.list();
    }
    return this.matches;
  }

  /** @param {Finding} finding */
  isListed(finding) {
    return !this.articles.get(rootOf(finding))?.hidden;
  }

  /** A story stays if any of its findings matches, and names the parts that do. */
  list() {
    const [matching, isFiltered] = [[...this.matches.findings.keys()], this.matches.query.trim() !== ""];
    const roots = new Set(matching.map(rootOf));
    for (const [root, article] of this.articles) {
      article.hidden = !roots.has(root);
      article.querySelector(".matches")?.remove();
      this.retitle(article.children[0], root);
      if (isFiltered) this.addMatches(article, matching.filter((part) => part !== root && rootOf(part) === root));
    }
    const routine = [...roots].filter((root) => root.severity === "info").length;
    this.routine.hidden = routine === 0;
    this.routine.children[0].textContent = count(routine, "routine finding");
    if (isFiltered && routine === roots.size) this.routine.open = true;
    byId("mr-count").textContent = isFiltered ? `The filter matches ${matching.length} of ${count(page.findings.length, "finding")}.` : "";
  }

  /** @param {Element} article @param {Finding[]} parts */
  addMatches(article, parts) {
    if (parts.length === 0) return;
    const matches = add(article, "div", "matches");
    add(matches, "p", "faint", "These parts of it match the filter:");
    parts.forEach((part) => this.retitle(addFindingButton(matches, part, "", this.actions.chooseFinding), part));
  }

  /** A folded finding's sentence names one case and counts all, so it gives way to the cases that match. @param {Finding} finding */
  summaryOf(finding) {
    const [own, all] = [this.matches.findings.get(finding)?.members ?? finding.members, finding.members.length];
    if (own.length === all) return finding.summary;
    return `${page.words[own[0].summary]} (the filter matches ${own.length} of ${all} similar cases)`;
  }

  /** @param {Element} button @param {Finding} finding */
  retitle(button, finding) {
    button.querySelector(".summary")?.replaceChildren(this.summaryOf(finding));
  }

  /** @param {Finding} finding */
  chainButton(finding) {
    return [...this.box.querySelectorAll("button")].find((button) => button.dataset.id === finding.id && button.closest(".chain"));
  }

  /** The chain is built only when another story opens, so that a chosen part keeps the focus. @param {Finding | null} finding */
  open(finding) {
    const root = finding && rootOf(finding);
    if (root !== (this.chosen && rootOf(this.chosen))) {
      this.box.querySelector(".columns")?.remove();
      if (root) this.addColumns(root);
    }
    this.chosen = finding;
    for (const button of this.box.querySelectorAll("button.finding")) {
      button.setAttribute("aria-pressed", String(button.getAttribute("data-id") === finding?.id));
    }
    if (!finding || !root) return;
    this.routine.open ||= root.severity === "info";
    this.showBody(finding);
    const inChain = this.chainButton(finding);
    if (inChain) revealInChain(inChain);
    this.scrollTo(root);
  }

  /** Only the list scrolls, so that a page in Prow's lens does not move Prow's as it loads. @param {Finding} root */
  scrollTo(root) {
    const { offsetTop: top = 0, offsetHeight: height = 0 } = this.articles.get(root) ?? {};
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, top + height - this.box.clientHeight), top);
  }

  /** @param {Finding} root */
  addColumns(root) {
    const article = this.articles.get(root) ?? this.box;
    const columns = article.insertBefore(add(article, "div", "columns"), article.children[1]);
    add(columns, "div", "body");
    const parts = page.findings.filter((finding) => finding !== root && rootOf(finding) === root);
    if (parts.length > 0) addChain(columns, root, parts, this.actions.chooseFinding);
  }

  /** @param {Finding} finding */
  showBody(finding) {
    const body = this.box.querySelector(".body");
    if (!body) return;
    body.replaceChildren();
    if (finding.root !== null || this.summaryOf(finding) !== finding.summary) add(add(body, "p"), "b", "", finding.summary);
    [finding.detail, finding.interrupted].forEach((text) => text && add(body, "p", "", text));
    finding.quotes.forEach((quote) => add(body, "pre", "", quote));
    if (finding.chain) add(body, "p", "", `From cause to effect: ${finding.chain}`);
    if (finding.known_issue) addLink(add(body, "p", "", "Known issue: "), finding.known_issue);
    this.addSteps(add(body, "div", "steps"), finding.steps);
    addAdvice(body, finding);
  }

  /** Numbered as their pins are. @param {Element} parent @param {Step[]} steps */
  addSteps(parent, steps) {
    const days = new Set(steps.flatMap((step) => (step.time === null ? [] : [day(step.time)])));
    this.stepButtons.clear();
    steps.forEach((step, index) => {
      const button = addButton(parent, "step", "", () => this.actions.choose({ step }));
      const time = step.when ?? (step.time === null ? "" : (days.size > 1 ? stamp : clock)(step.time));
      add(button, "span", "number", String(index + 1));
      [time, subjectOf(step, steps), step.note].forEach((text) => add(button, "span", "", text));
      this.stepButtons.set(step, button);
    });
  }

  /** @param {Step | null} chosen */
  markStep(chosen) {
    this.stepButtons.forEach((button, step) => button.setAttribute("aria-pressed", String(step === chosen)));
  }
}
