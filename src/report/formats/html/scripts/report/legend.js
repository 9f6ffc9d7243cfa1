// The key to the chart. It lists only the looks that this page has.

/** @param {string} name @param {(brush: Brush) => void} paint */
function addLegendEntry(name, paint) {
  const entry = add(byId("mr-legend"), "span");
  const brush = new Brush(add(entry, "canvas"));
  brush.clear(28, 18);
  paint(brush);
  entry.append(name);
}

function showLegend() {
  const used = new Set(rows.flatMap((row) => row.items).map((item) => item.look));
  byId("mr-legend").replaceChildren();
  for (const [look, { legend, band }] of Object.entries(LOOKS).filter(([look]) => used.has(look))) {
    const top = look === "milestone" ? 0 : -6;
    addLegendEntry(legend, (brush) => (band ? brush.bar(look, 1, 27, 0, 19, false) : brush.instant(look, 16, top, 20)));
  }
  addLegendEntry("no line shows the end", (brush) => brush.bar("run", 1, 27, 0, 19, true));
  addLegendEntry("no journal for this time", (brush) => brush.hatch(0, 28, 0, 18, "shade"));
  if (page.writes.length > 0) addLegendEntry("installer wrote the manifest", (brush) => brush.arrow(20, 18, 0, "faint", 1));
}
