// Draws bars and marks. Each look has its own height or shape, so that colour is never the only sign.

/**
 * A bar has a `band`: its top and height as shares of its lane. An instant has `corners`, or else is a tick.
 * @typedef {{legend: string, band?: number[], outline?: string, dashes?: number[], isHatched?: boolean,
 *   corners?: number[][], ink?: string}} Look
 */

const FULL_BAND = [0.16, 0.56];

/** @type {Record<string, Look>} */
const LOOKS = {
  wait: { legend: "waiting", band: [0.4, 0.25] },
  sandbox: { legend: "creating the sandbox", band: FULL_BAND, outline: "warning" },
  pull: { legend: "pulling the image", band: FULL_BAND, outline: "info", dashes: [3, 2] },
  run: { legend: "running", band: FULL_BAND },
  failed: { legend: "ran and failed", band: FULL_BAND, outline: "error" },
  unready: { legend: "not Ready", band: [0.84, 0.1] },
  stop: { legend: "stopping", band: [0.68, 0.24] },
  finding: { legend: "the pod has a problem", band: [0.02, 0.1] },
  trouble: { legend: "problem", band: FULL_BAND, outline: "error", isHatched: true },
  routine: { legend: "routine finding", band: FULL_BAND },
  revision: { legend: "revision", band: FULL_BAND, outline: "faint" },
  change: { legend: "upgrade or drain", band: FULL_BAND, outline: "focus" },
  event: { legend: "event", ink: "faint" },
  turn: { legend: "deletion, manifest write or restart", ink: "ink", corners: [[0, -5], [5, 0], [0, 5], [-5, 0]] },
  milestone: { legend: "boot or bootstrap stage", ink: "focus", corners: [[-1.5, 4], [-1.5, -16], [10, -11], [1.5, -6], [1.5, 4]] },
  alarm: { legend: "failure", ink: "error", corners: [[0, -5], [5, 4], [-5, 4]] },
};

/** @param {Item} item */
function isInstant(item) {
  return !LOOKS[item.look].band;
}

class Brush {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    /** @type {Map<string, string>} */
    this.colours = new Map();
  }

  /** @param {number} width @param {number} height */
  clear(width, height) {
    const scale = window.devicePixelRatio;
    Object.assign(this.canvas, { width: width * scale, height: height * scale });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.pen.scale(scale, scale);
    this.pen.textBaseline = "middle";
    this.colours.clear();
  }

  /** @param {string} name */
  use(name) {
    if (!this.colours.has(name)) this.colours.set(name, getComputedStyle(byId("mr")).getPropertyValue(`--${name}`));
    this.pen.fillStyle = this.pen.strokeStyle = this.colours.get(name) ?? "";
    return this.pen;
  }

  /** @param {string} text @param {number} x @param {number} y @param {string} ink @param {string} [font] */
  write(text, x, y, ink, font = "12px") {
    this.use(ink).font = `${font} system-ui, sans-serif`;
    this.pen.fillText(text, x, y);
  }

  /** @param {string} text @param {string} [font] */
  measure(text, font = "12px") {
    this.pen.font = `${font} system-ui, sans-serif`;
    return this.pen.measureText(text).width;
  }

  /** Drops the middle of a text until it fits, as names differ at both ends. @param {string} text @param {number} room @param {string} font */
  fit(text, room, font) {
    let fitted = text;
    for (let keep = Math.min(text.length >> 1, 30); keep > 1 && this.measure(fitted, font) > room; keep--) {
      fitted = `${text.slice(0, keep)}…${text.slice(-keep)}`;
    }
    return fitted;
  }

  /** An arrow that points up. @param {number} x @param {number} tail @param {number} head @param {string} ink @param {number} weight */
  arrow(x, tail, head, ink, weight) {
    const pen = this.use(ink);
    pen.fillRect(x - weight / 2, head + 7, weight, tail - head - 7);
    pen.beginPath();
    pen.moveTo(x, head);
    pen.lineTo(x + 3 + weight, head + 9);
    pen.lineTo(x - 3 - weight, head + 9);
    pen.fill();
  }

  /** @param {number} left @param {number} right @param {number} top @param {number} height @param {string} ink */
  hatch(left, right, top, height, ink) {
    const pen = this.use(ink);
    pen.save();
    pen.beginPath();
    pen.rect(left, top, right - left, height);
    pen.clip();
    pen.beginPath();
    for (let x = left - (left % 8) - height; x < right; x += 8) {
      pen.moveTo(x, top + height);
      pen.lineTo(x + height, top);
    }
    pen.stroke();
    pen.restore();
  }

  /** @param {number[][]} corners @param {number} x @param {number} y */
  trace(corners, x, y) {
    this.pen.beginPath();
    corners.forEach(([right, down]) => this.pen.lineTo(x + right, y + down));
  }

  /** @param {string} look @param {number} left @param {number} right @param {number} top @param {number} room @param {boolean} isOpen */
  bar(look, left, right, top, room, isOpen) {
    const { band = FULL_BAND, outline, dashes = [], isHatched } = LOOKS[look];
    const [y, height, width] = [top + room * band[0], room * band[1], Math.max(right - left, 2)];
    const tip = isOpen ? Math.min(14, width / 2) : 0;
    this.use(look).fillRect(left, y, width - tip, height);
    if (isHatched) this.hatch(left, left + width - tip, y, height, "stripe");
    this.pen.setLineDash(dashes);
    if (outline) this.use(outline).strokeRect(left, y, width - tip, height);
    if (isOpen) {
      this.pen.setLineDash([2, 2]);
      this.trace([[-tip, 0], [0, height / 2], [-tip, height]], left + width, y);
      this.use("faint").stroke();
    }
    this.pen.setLineDash([]);
  }

  /** @param {string} look @param {number} x @param {number} top @param {number} room */
  instant(look, x, top, room) {
    const { ink = "faint", corners } = LOOKS[look];
    const y = top + room * 0.8;
    if (!corners) return this.use(ink).fillRect(x - 0.5, y - 2, 1.5, 6);
    this.trace(corners, x, y);
    this.pen.closePath();
    this.use(ink).fill();
    this.use("paper").stroke();
  }
}
