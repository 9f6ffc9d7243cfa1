// Where things are in the chart: times across, lanes down, and what is at a point.

/**
 * @typedef {{time: number, number: number, step: Step}} Pin
 * A row on show. Its pins stand in a band from `top` to `barTop`, and its bars below that.
 * @typedef {{row: Row, items: Item[], pins: Pin[], top: number, barTop: number, bottom: number}} Lane
 * @typedef {{lane: Lane, isLabel?: boolean, item?: Item, pin?: Pin}} Hit
 */

const AXIS_HEIGHT = 26;
const HEADING_HEIGHT = 24;
const MOST_HEIGHT = 518;
const PIN_HEIGHT = 20;
const PIN_RADIUS = 8;
/** A click may miss an item by this many pixels. */
const REACH = 4;
/** With no more lanes than this, bars are taller. */
const FEW_LANES = 10;
const TICK_SECONDS = [0.01, 0.1, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 10800, 21600, 86400, 604800, 2592000];

class ChartViewport {
  /** @param {HTMLElement} box */
  constructor(box) {
    this.box = box;
    /** @type {Lane[]} */
    this.lanes = [];
    this.from = 0;
    this.to = 1;
    /** As of the last drawing, since asking the browser is slow. */
    this.width = 0;
  }

  get labelWidth() {
    return Math.min(290, Math.max(this.width * 0.3, 112));
  }

  get fullHeight() {
    return Math.max(this.lanes.at(-1)?.bottom ?? 0, 3 * AXIS_HEIGHT);
  }

  get height() {
    return Math.min(this.fullHeight, MOST_HEIGHT);
  }

  /** @param {number} time */
  x(time) {
    return this.labelWidth + ((time - this.from) / (this.to - this.from)) * (this.width - this.labelWidth);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - this.labelWidth) / (this.width - this.labelWidth)) * (this.to - this.from);
  }

  /** @param {Row[]} shown @param {Step[]} steps */
  layOut(shown, steps) {
    const pins = steps.flatMap((step, index) => (step.time === null ? [] : [{ time: step.time, number: index + 1, step }]));
    let bottom = AXIS_HEIGHT;
    this.lanes = shown.map((row) => {
      const own = pins.filter((pin) => pin.step.row === row.index).sort((a, b) => a.time - b.time);
      const top = bottom;
      const barTop = top + (own.length > 0 ? PIN_HEIGHT : 0);
      const isTall = row.role !== "heading" && shown.length <= FEW_LANES;
      bottom = barTop + (isTall ? 36 : row.note ? 30 : HEADING_HEIGHT);
      return { row, items: row.items, pins: own, top, barTop, bottom };
    });
  }

  /** Keeps the view near the data. @param {Period} period */
  setPeriod([from, to]) {
    const [start, end] = [Math.min(0, wholePeriod()[0]), Math.max(page.end, wholePeriod()[1])];
    const length = Math.min(Math.max(to - from, 50), Math.max((end - start) * 1.6, 15000));
    const middle = Math.min(Math.max((from + to) / 2, start - length / 4), end + length / 4);
    [this.from, this.to] = [middle - length / 2, middle + length / 2];
  }

  lanesInView() {
    const scrolled = this.box.scrollTop;
    return this.lanes.filter((lane) => lane.bottom > scrolled && lane.top < scrolled + this.height);
  }

  /** The heading that stays under the axis while its lanes scroll, with its node's trouble. @returns {Lane | null} */
  stuckHeading() {
    const top = this.box.scrollTop + AXIS_HEIGHT;
    const under = this.lanes.find((lane) => lane.bottom > top + HEADING_HEIGHT);
    if (!under || top === AXIS_HEIGHT || under.row.role === "heading") return null;
    const row = headingOf(under.row);
    return { row, items: contextItems(row), pins: [], top, barTop: top, bottom: top + HEADING_HEIGHT };
  }

  ticks() {
    const least = ((this.to - this.from) * 90) / (this.width - this.labelWidth) / 1000;
    const step = 1000 * (TICK_SECONDS.find((seconds) => seconds >= least) ?? least);
    const ticks = [];
    const zero = page.pasted_at ?? -page.origin;
    for (let time = Math.ceil((this.from - zero) / step) * step + zero; time <= Math.min(this.to, page.pasted_at ?? Infinity); time += step) {
      const label = age(time) ?? (step >= 10800000 ? stamp(time).slice(-18, -7) : clock(time).slice(0, step < 1000 ? 11 : 8));
      ticks.push({ x: this.x(time), label });
    }
    return ticks;
  }

  /** Where the heads of a lane's pins are. Those that would overlap stand side by side. @param {Lane} lane */
  heads(lane) {
    let free = this.labelWidth + PIN_RADIUS;
    return lane.pins.filter((pin) => pin.time >= this.from && pin.time <= this.to).map((pin) => {
      const x = Math.max(this.x(pin.time), free);
      free = x + 2 * PIN_RADIUS + 1;
      return { pin, x };
    });
  }

  /** @param {MouseEvent} event @returns {Hit | null} */
  hit({ offsetX: x, offsetY }) {
    const y = offsetY + this.box.scrollTop;
    const lane = [this.stuckHeading() ?? [], this.lanes].flat().find((lane) => lane.top <= y && y < lane.bottom);
    if (!lane || offsetY < AXIS_HEIGHT) return null;
    if (x < this.labelWidth) return { lane, isLabel: true };
    if (y < lane.barTop) return { lane, pin: this.heads(lane).find((head) => Math.abs(head.x - x) <= PIN_RADIUS)?.pin };
    return { lane, item: this.itemAt(lane, x, (y - lane.barTop) / (lane.bottom - lane.barTop)) };
  }

  /** The nearest item, and of those equally near the one painted last. @param {Lane} lane @param {number} x @param {number} depth */
  itemAt(lane, x, depth) {
    const across = (/** @type {Item} */ item) => Math.max(this.x(item.from) - x, x - this.x(item.to), 0);
    /** @param {Item} item */
    const distance = (item) => {
      const [top, height] = LOOKS[item.look].band ?? [0.6, 0.4];
      const isLevel = top <= depth && depth <= top + height;
      return across(item) - (isInstant(item) && isLevel ? 2 * REACH : 0) + (isLevel ? 0 : 2 * REACH);
    };
    return lane.items.filter((item) => across(item) <= REACH).reverse().sort((a, b) => distance(a) - distance(b)).at(0);
  }
}
