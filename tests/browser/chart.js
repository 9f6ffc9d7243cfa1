// Reads and works the report's chart as a user would: by its status line, its tooltips and its pane.

import assert from "node:assert/strict";

/** The status line: how many lanes are on show, and for which time. */
export async function view(frame) {
  const [, lanes, from, to, seconds] = /^(\d+) of \d+ lanes?, (.+) to (.+) \((?:([\d.]+) s)?/.exec(await frame.textContent("#mr-view"));
  return { lanes: Number(lanes), from, to, seconds: Number(seconds ?? Infinity) };
}

/** The pane's text, once it holds `text`. */
export async function detailWith(frame, text) {
  await frame.locator("#mr-detail", { hasText: text }).waitFor();
  return frame.textContent("#mr-detail");
}

/** Every stretch of one tooltip across the chart's part in view, from the top, with the name of its lane. */
export function tooltips(frame) {
  return frame.locator("#mr-canvas").evaluate((canvas) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const found = [];
    for (let y = 28; y < height; y += 5) {
      let lane;
      for (let x = 0; x < width; x += 6) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
        lane ??= canvas.title;
        if (x > 0 && found.at(-1).title === canvas.title) found.at(-1).right = x;
        else found.push({ lane, title: canvas.title, left: x, right: x, y });
      }
    }
    return found;
  });
}

export async function laneNames(frame) {
  return [...new Set((await tooltips(frame)).map(({ lane }) => lane))].filter(Boolean);
}

/** The middle of what has the tooltip `title`, in a lane whose name holds `lane`. */
export async function pointOf(frame, title, lane = "") {
  const all = (await tooltips(frame)).filter((found) => found.title === title && found.lane.includes(lane));
  assert.ok(all.length > 0, `nothing in the chart is called "${title}"`);
  const same = all.filter((found) => found.lane === all[0].lane && Math.abs(found.left - all[0].left) < 12 && found.y - all[0].y < 20);
  const { left, right, y } = same[same.length >> 1];
  return { x: (left + right) / 2, y };
}

export async function clickOn(frame, title, lane) {
  await frame.click("#mr-canvas", { position: await pointOf(frame, title, lane) });
}

/** Whether the chart is more red than green or blue at a point. */
export function isRed(frame, { x, y }) {
  return frame.locator("#mr-canvas").evaluate((canvas, [x, y]) => {
    const [red, green, blue] = canvas.getContext("2d").getImageData(x, y, 1, 1).data;
    return red > green + 20 && red > blue + 20;
  }, [x, y]);
}

export async function podLanes(frame) {
  return (await laneNames(frame)).filter((name) => name.includes("/")).map((name) => name.split(" ")[0]);
}

/** Clicks a finding wherever it is folded away. */
export async function chooseFinding(frame, text) {
  const title = frame.locator(".title", { hasText: text }).first();
  if (!(await title.isVisible())) await frame.click("#mr-stories summary");
  await title.click();
}
