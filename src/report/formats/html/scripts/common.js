// Text from an input reaches the page only through textContent. Prow's lens decodes entities once before it
// shows this file, so no script here may contain anything that looks like one.

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Appends a new element to `parent`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent
 * @param {Tag} tag
 * @param {string} [className]
 * @param {string} [text]
 */
function add(parent, tag, className = "", text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  parent.append(element);
  return element;
}

/** A paragraph in which what stands between backticks is code. @param {Element} parent @param {string} className @param {string} text */
function addProse(parent, className, text) {
  const paragraph = add(parent, "p", className);
  text.split(/`([^`]+)`/).forEach((part, index) => add(paragraph, index % 2 === 0 ? "span" : "code", "", part));
  return paragraph;
}

/**
 * A link if `url` is a web address, and otherwise its text.
 * @param {Element} parent
 * @param {string} url
 */
function addLink(parent, url) {
  if (/^https?:\/\//.test(url)) {
    Object.assign(add(parent, "a", "", url), { href: url, target: "_blank", rel: "noreferrer" });
  } else {
    add(parent, "span", "", url);
  }
}

/**
 * @param {Element} parent
 * @param {string} className
 * @param {string} text
 * @param {() => void} onClick
 */
function addButton(parent, className, text, onClick) {
  const button = add(parent, "button", className, text);
  button.type = "button";
  button.addEventListener("click", onClick);
  return button;
}

/** @param {number} number @param {string} noun */
function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @returns {unknown} */
function pageData() {
  return JSON.parse(byId("mr-data").textContent ?? "null");
}
