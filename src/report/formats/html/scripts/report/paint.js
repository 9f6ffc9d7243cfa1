// Paints the chart. Only the lanes in view are painted, so the number of pods does not matter.

/** With more lanes than this, arrows from installers would cross too many others. */
const MOST_LANES_WITH_ARROWS = 16;
const INDENTS = { heading: 8, context: 20, subject: 20, container: 32 };

class Painter {
  /** @param {Brush} brush @param {ChartViewport} viewport @param {Item | Step | null} chosen @param {Row | null} current */
  constructor(brush, viewport, chosen, current) {
    this.brush = brush;
    this.viewport = viewport;
    this.chosen = chosen;
    this.current = current;
  }

  paint() {
    const { brush, viewport } = this;
    const [lanes, ticks, stuck] = [viewport.lanesInView(), viewport.ticks(), viewport.stuckHeading()];
    brush.clear(viewport.width, viewport.height);
    ticks.forEach((tick) => brush.use("grid").fillRect(tick.x, 0, 1, viewport.height));
    brush.pen.translate(0, -viewport.box.scrollTop);
    lanes.forEach((lane) => this.bars(lane));
    if (viewport.lanes.length <= MOST_LANES_WITH_ARROWS) this.writes();
    lanes.forEach((lane) => this.pins(lane));
    lanes.forEach((lane) => this.label(lane));
    if (stuck) {
      this.bars(stuck);
      this.label(stuck);
    }
    brush.pen.translate(0, viewport.box.scrollTop);
    if (viewport.lanes.length === 0) brush.write(rows.length > 0 ? "No lane matches the filter." : "There is nothing to draw.", 8, 2 * AXIS_HEIGHT, "faint");
    this.axis(ticks);
  }

  /** @param {{x: number, label: string}[]} ticks */
  axis(ticks) {
    const { brush, viewport: { width, from } } = this;
    brush.use("panel").fillRect(0, 0, width, AXIS_HEIGHT);
    brush.use("rule").fillRect(0, AXIS_HEIGHT - 1, width, 1);
    brush.write(page.pasted_at === null ? `${day(from)} UTC` : "Age when pasted", 8, AXIS_HEIGHT / 2, "faint");
    for (const { x, label } of ticks) {
      brush.use("faint").fillRect(x, AXIS_HEIGHT - 12, 1, 12);
      if (x + 4 + brush.measure(label) < width) brush.write(label, x + 4, AXIS_HEIGHT / 2, "faint");
    }
  }

  /** @param {Lane} lane */
  bars(lane) {
    const { brush, viewport } = this;
    const { row, top, bottom } = lane;
    if (row.role === "heading") brush.use("panel").fillRect(0, top, viewport.width, bottom - top);
    brush.use("rule").fillRect(0, bottom - 0.5, viewport.width, 0.5);
    const node = headingOf(row).node;
    if (node !== undefined) this.unwatched(watched.get(node) ?? [], lane);
    const items = lane.items.filter((item) => item.to >= viewport.from && item.from <= viewport.to);
    items.forEach((item) => this.item(item, lane));
    this.milestoneNames(items, lane);
  }

  /** Hatches the time that no journal covers. @param {Period[]} periods @param {Lane} lane */
  unwatched(periods, { top, bottom }) {
    const { brush, viewport } = this;
    let until = viewport.from;
    for (const [from, to] of [...periods, [viewport.to, viewport.to]]) {
      if (from > until) brush.hatch(viewport.x(until), Math.min(viewport.x(from), viewport.width), top, bottom - top, "shade");
      until = Math.max(until, to);
    }
  }

  /** @param {Item} item @param {Lane} lane */
  item(item, { barTop, bottom }) {
    const { brush, viewport } = this;
    const room = bottom - barTop;
    const left = Math.max(viewport.x(item.from), viewport.labelWidth - 2);
    const right = Math.min(viewport.x(item.to), viewport.width + 20);
    if (isInstant(item)) brush.instant(item.look, left, barTop, room);
    else brush.bar(item.look, left, right, barTop, room, item.isOpen);
    if (LOOKS[item.look].band === FULL_BAND && right - left > 30) this.barName(item, left, right, barTop + room * 0.44);
    if (item === this.chosen) brush.use("focus").strokeRect(left - 4, barTop + 1, Math.max(right - left, 0) + 8, room - 2);
  }

  /** @param {Item} item @param {number} left @param {number} right @param {number} y */
  barName(item, left, right, y) {
    const font = item.look === "trouble" ? "600 11px" : "11px";
    const texts = item.isOpen ? [item.name] : [`${item.name}, ${duration(item.to - item.from)}`, item.name];
    const text = texts.find((text) => this.brush.measure(text, font) + (item.isOpen ? 24 : 10) < right - left);
    if (text) this.brush.write(text, left + 6, y + 1, "on-bar", font);
  }

  /** Each is named if there is room before the next. @param {Item[]} items @param {Lane} lane */
  milestoneNames(items, { row, barTop, bottom }) {
    const { brush, viewport } = this;
    const milestones = items.filter((item) => item.look === "milestone" && item.row === row.index).sort((a, b) => a.from - b.from);
    milestones.forEach((item, index) => {
      const [left, next] = [viewport.x(item.from) + 12, milestones.at(index + 1)];
      const hasRoom = left + brush.measure(item.name, "11px") < (next ? viewport.x(next.from) - 2 : viewport.width);
      if (hasRoom) brush.write(item.name, left, barTop + (bottom - barTop) * 0.8 - 11, "ink", "11px");
    });
  }

  /** @param {Lane} lane */
  label({ row, top, barTop, bottom }) {
    const { brush, viewport: { labelWidth } } = this;
    const [left, middle] = [INDENTS[row.role], (barTop + bottom) / 2];
    const [font, room] = [row.role === "heading" ? "600 12px" : "12px", labelWidth - left - 4];
    brush.use(row.role === "heading" ? "panel" : "paper").fillRect(0, top, labelWidth, bottom - top - 0.5);
    brush.write(brush.fit(row.label, room, font), left, middle - (row.note ? 6 : 0), row.role === "container" ? "faint" : "ink", font);
    if (row.note) brush.write(brush.fit(row.note, room, "10px"), left, middle + 7, "faint", "10px");
    if (row === this.current) brush.use("focus").strokeRect(1, top + 1, labelWidth - 2, bottom - top - 2);
  }

  writes() {
    const { brush, viewport } = this;
    for (const [time, installer, rollout, isOutOfOrder] of page.writes) {
      const [tail, head] = [installer, rollout].map((index) => viewport.lanes.find((lane) => lane.row.index === index));
      if (tail && head) brush.arrow(viewport.x(time), tail.barTop + 6, head.bottom - 10, isOutOfOrder ? "error" : "faint", isOutOfOrder ? 2.5 : 1);
    }
  }

  /** A finding's lines, numbered as in its story, each with its note on whichever side has room. @param {Lane} lane */
  pins(lane) {
    const { brush, viewport } = this;
    const [heads, y, gap] = [viewport.heads(lane), lane.top + PIN_RADIUS + 4, PIN_RADIUS + 4];
    let taken = viewport.labelWidth;
    heads.forEach(({ pin, x }, index) => {
      this.pin(pin, x, y, lane);
      const width = brush.measure(pin.step.note);
      const limit = (heads.at(index + 1)?.x ?? viewport.width + gap) - gap;
      const left = [x + gap, x - gap - width].find((left) => left >= taken && left + width <= limit);
      taken = Math.max(x + gap, left === undefined ? 0 : left + width + gap);
      if (left === undefined) return;
      brush.use("paper").fillRect(left - 2, y - 7, width + 4, 15);
      brush.write(pin.step.note, left, y + 1, "ink");
    });
  }

  /** @param {Pin} pin @param {number} x @param {number} y @param {Lane} lane */
  pin(pin, x, y, { barTop }) {
    const { brush } = this;
    const [pen, foot, number] = [brush.use(pin.step === this.chosen ? "focus" : "ink"), this.viewport.x(pin.time), String(pin.number)];
    brush.trace([[x, y], [foot, barTop + 3], [foot, barTop + 9]], 0, 0);
    pen.stroke();
    pen.beginPath();
    pen.arc(x, y, PIN_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    brush.write(number, x - brush.measure(number, "700 11px") / 2, y + 1, "paper", "700 11px");
  }
}
