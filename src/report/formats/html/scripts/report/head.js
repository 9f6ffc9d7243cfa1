// The parts of the page that never change: the verdict, the notes and the errors that no rule knows.

function showHead() {
  const { title, verdict, headline, about, alerts, notes } = page.head;
  document.title = title;
  Object.assign(byId("mr-verdict"), { textContent: `mustread: ${headline}`, className: `verdict ${verdict}` });
  byId("mr-about").textContent = about.join(" ");
  alerts.forEach((text) => addProse(byId("mr-alerts"), "alert", text));
  notes.forEach((text) => addProse(byId("mr-notes"), "", text));
  byId("mr-notes").hidden = notes.length === 0;
}

/** @param {(errors: UnknownErrors) => void} onChoose */
function showUnknownErrors(onChoose) {
  byId("mr-errors").hidden = page.unknown_errors.length === 0;
  for (const errors of page.unknown_errors) {
    const button = addButton(byId("mr-errors"), "errors", "", () => onChoose(errors));
    add(button, "b", "", `${errors.count} × `);
    add(button, "code", "", errors.wording);
  }
}
