// The pages in small windows, and the pane that lies over them.

import assert from "node:assert/strict";
import path from "node:path";
import { it } from "node:test";

import { chooseFinding, detailWith, pointOf } from "./chart.js";
import { ROOT, hostileGather, mustread, pageOpener, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const report = mustread(path.join(ROOT, "fixtures/must-gather"), "-f", "html");

const paneTop = async (page) => (await page.locator("#mr-detail").boundingBox()).y;

it("keeps the chosen pin and its numbered line clear of the pane", () => withPage(report, async ({ page }) => {
  await page.setViewportSize({ width: 1280, height: 700 });
  const step = page.locator(".step").nth(3);
  await step.click();
  await detailWith(page, ".log:");
  const pin = await pointOf(page, await step.locator("span").last().textContent());
  assert.ok((await page.locator("#mr-canvas").boundingBox()).y + pin.y < (await paneTop(page)));
  assert.ok((await step.boundingBox()).y >= 0);
}));

it("keeps whatever Tab reaches clear of the pane", () => withPage(report, async ({ page }) => {
  await page.setViewportSize({ width: 900, height: 400 });
  await page.locator(".step").first().press("Enter");
  await detailWith(page, ".log:");
  for (let press = 0; press < 12; press++) {
    await page.keyboard.press("Tab");
    const { y, height } = await page.locator(":focus").boundingBox();
    assert.ok(y + height <= (await paneTop(page)), await page.textContent(":focus"));
  }
}));

it("closes the pane with Escape wherever the focus is, and keeps the filter", () => withPage(report, async ({ page }) => {
  await page.fill("#mr-filter", "installer");
  await chooseFinding(page, "installer-out-of-order");
  for (const moveFocus of [() => page.click("h1"), () => page.focus("#mr-filter"), () => page.focus(".close")]) {
    await page.locator(".step").first().click();
    await detailWith(page, ".log:");
    await moveFocus();
    await page.keyboard.press("Escape");
    assert.deepEqual([await page.isHidden("#mr-detail"), await page.inputValue("#mr-filter")], [true, "installer"]);
  }
}));

/** What reaches past the window, or would have to be scrolled sideways. */
const overflowing = (page) => page.evaluate(() => [...document.querySelectorAll("#mr, #mr :not(canvas, input, svg *, #mr-height, #mr-lanes)")]
  .filter((part) => part.getBoundingClientRect().right > innerWidth || part.scrollWidth > part.clientWidth + 1)
  .map((part) => part.id || part.className || part.tagName));

const gather = hostileGather(folder);
for (const command of [["analyze"], ["sweep", "--grep", `onerror|${"x".repeat(90)}`]]) {
  it(`fits the page of ${command[0]} into a narrow window`, () => withPage(mustread(...command, gather, "-f", "html"), async ({ page }) => {
    if (command[0] === "analyze") await page.locator(".step").first().click();
    await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
    for (const width of [320, 480, 700]) {
      await page.setViewportSize({ width, height: 700 });
      assert.deepEqual(await overflowing(page), [], `at ${width}`);
    }
  }));
}
