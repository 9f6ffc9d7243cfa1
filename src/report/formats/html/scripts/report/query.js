// The filter. `pod:`, `namespace:`, `node:` and `rule:` take what the flags of those names take, and may be typed as
// those flags. Terms of one kind are alternatives; every kind, and every bare word, must match.

/**
 * @typedef {{namespace?: string | null, pod?: string, ids?: string[]}} PodName
 * What a row or a finding is known by.
 * @typedef {{pods: PodName[], nodes: string[], rules: string[], text: string}} Names
 * @typedef {(names: Names) => boolean} Test
 */

/** The page holds this much of each id. */
const ID_DIGITS = 16;

/** @type {Record<string, (pattern: string) => Test>} */
const TERMS = { pod: podTest, namespace: namespaceTest, node: nodeTest, rule: ruleTest };

const ALIASES = new Map([["p", "pod"], ["n", "namespace"], ["ns", "namespace"]]);

/** A pattern that is not yet whole, as while it is typed, matches nothing. @param {string} pattern */
function glob(pattern) {
  const source = pattern
    .replace(/[.+^$()|\\]/g, (character) => `\\${character}`)
    .replace(/\*+/g, ".*")
    .replaceAll("?", ".")
    .replaceAll("[!", "[^")
    .replace(/\{([^}]*)\}/g, (_, choices) => `(?:${choices.replaceAll(",", "|")})`);
  try {
    return new RegExp(`^${source}$`, "i");
  } catch {
    return /$./;
  }
}

/** @param {string} pattern @returns {Test} */
function podTest(pattern) {
  const wanted = glob(pattern);
  const digits = (pattern.split("://").at(-1) ?? "").replace(/[-_]/g, "");
  const id = /^[0-9a-f]{8,}$/.test(digits) ? digits.slice(0, ID_DIGITS) : null;
  const isNamed = (/** @type {PodName} */ { namespace, pod }) =>
    pod !== undefined && wanted.test(pattern.includes("/") ? `${namespace ?? ""}/${pod}` : pod);
  return (names) => names.pods.some((pod) => isNamed(pod) || (id !== null && pod.ids?.some((own) => own.startsWith(id))));
}

/** @param {string} pattern @returns {Test} */
function namespaceTest(pattern) {
  const wanted = glob(pattern);
  return (names) => names.pods.some(({ namespace }) => namespace && wanted.test(namespace));
}

/** A name may be given with or without its domain, or by its end. @param {string} pattern @returns {Test} */
function nodeTest(pattern) {
  const forms = [pattern, `${pattern}.*`, `*-${pattern}`, `*-${pattern}.*`].map(glob);
  return (names) => names.nodes.some((node) => forms.some((form) => form.test(node)) || pattern.startsWith(`${node}.`));
}

/** @param {string} pattern @returns {Test} */
function ruleTest(pattern) {
  return (names) => names.rules.includes(pattern);
}

/** @param {string} word @returns {Test} */
function wordTest(word) {
  const tests = Object.values(TERMS).map((test) => test(word));
  return (names) => names.text.includes(word) || tests.some((test) => test(names));
}

/** @param {string} text @returns {Test} */
function parseQuery(text) {
  const flag = /(?<!\S)--?(pod|namespace|node|rule|p|n)(?:=|\s+|$)/g;
  const words = text.toLowerCase().replace(/["']/g, "").replace(flag, "$1:").split(/\s+/).filter(Boolean);
  /** @type {Map<string | number, Test[]>} */
  const groups = new Map();
  words.forEach((word, index) => {
    const [, key = "", pattern] = /^(\w+):(.*)$/.exec(word) ?? [];
    const kind = ALIASES.get(key) ?? key;
    if (!Object.hasOwn(TERMS, kind)) groups.set(index, [wordTest(word)]);
    else if (pattern) groups.set(kind, [...(groups.get(kind) ?? []), TERMS[kind](pattern)]);
  });
  const all = [...groups.values()];
  return (names) => all.every((alternatives) => alternatives.some((test) => test(names)));
}
