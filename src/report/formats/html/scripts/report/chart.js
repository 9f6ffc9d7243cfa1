// The chart's state: its lanes, its period and what is chosen in it.

class Chart {
  /** @param {() => void} onMove Called when its lanes or its period have changed. */
  constructor(onMove) {
    this.onMove = onMove;
    this.box = byId("mr-lanes");
    this.viewport = new ChartViewport(this.box);
    this.brush = new Brush(/** @type {HTMLCanvasElement} */ (byId("mr-canvas")));
    /** The rows that were asked for, their pins, and the period that suits them. @type {{own: Row[], steps: Step[], suited: Period}} */
    this.subject = { own: [], steps: [], suited: [0, 0] };
    /** @type {Item | Step | null} */
    this.chosen = null;
    /** The row that the keyboard is on. @type {Row | null} */
    this.current = null;
    this.box.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  /** @returns {Period} */
  get period() {
    return [this.viewport.from, this.viewport.to];
  }

  /** @param {Row[]} own @param {Step[]} steps @param {Period} suited @param {Period} period */
  show(own, steps, suited, period) {
    this.subject = { own, steps, suited };
    this.chosen = this.current = null;
    this.box.scrollTop = 0;
    this.look(period);
    const pinned = this.viewport.lanes.find((lane) => lane.pins.length > 0);
    if (pinned) this.scrollTo(pinned);
  }

  /** What nodes and the cluster went through gets its lane as its time comes into view. @param {Period} period */
  look(period) {
    const { viewport, subject: { own, steps, suited } } = this;
    viewport.setPeriod(period);
    viewport.layOut(withSurroundings(own, [Math.min(viewport.from, suited[0]), Math.max(viewport.to, suited[1])]), steps);
    byId("mr-height").style.height = `${viewport.fullHeight}px`;
    this.draw();
    this.onMove();
  }

  /** @param {number} factor @param {number} [at] */
  zoom(factor, at = (this.period[0] + this.period[1]) / 2) {
    this.look([at - (at - this.period[0]) * factor, at + (this.period[1] - at) * factor]);
  }

  /** @param {number} time */
  pan(time) {
    this.look([this.period[0] + time, this.period[1] + time]);
  }

  /** Marks an item or a step. @param {Item | Step | null} chosen @param {boolean} mayMove Whether to bring it into view. */
  choose(chosen, mayMove) {
    const row = chosen?.row ?? null;
    [this.chosen, this.current] = [chosen, row === null ? null : rows[row]];
    if (chosen && mayMove) this.reveal(chosen);
    this.draw();
  }

  /** @param {Item | Step} chosen */
  reveal(chosen) {
    const [lane, [start, end]] = [this.currentLane(), this.period];
    if (lane?.row === this.current) this.scrollTo(lane);
    const [from, to] = "from" in chosen ? [chosen.from, chosen.to] : [chosen.time, chosen.time];
    if (lane && from !== null && to !== null && (to < start || from > end)) this.pan(from - (start + end) / 2);
  }

  /** An item of a lane that has scrolled away may be on show in the stuck heading. */
  currentLane() {
    const [lane, stuck] = [this.viewport.lanes.find((lane) => lane.row === this.current), this.viewport.stuckHeading()];
    return stuck?.items.some((item) => item === this.chosen) && (lane?.top ?? 0) < stuck.top ? stuck : lane;
  }

  /** @param {Lane} lane */
  scrollTo({ top, bottom }) {
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, bottom - this.viewport.height), top - AXIS_HEIGHT - HEADING_HEIGHT);
  }

  /** Scrolls the lanes to keep the current one above `y` in the window. Gives how far below `y` it still ends. @param {number} y */
  raiseCurrentAbove(y) {
    const lane = this.currentLane();
    if (!lane) return 0;
    const excess = () => this.box.getBoundingClientRect().top + lane.bottom - this.box.scrollTop - y;
    if (excess() > 0 && lane.row === this.current) {
      this.box.scrollTop += excess();
      this.scrollTo(lane);
    }
    return excess();
  }

  draw() {
    this.viewport.width = this.box.clientWidth;
    // Prow collapses the lens after it loads; the observer draws again once there is room.
    if (this.viewport.width > 0) new Painter(this.brush, this.viewport, this.chosen, this.current).paint();
  }
}
