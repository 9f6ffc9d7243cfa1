// The report's basics, and that no page lets text become markup.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, describe, it } from "node:test";

import { clickOn, detailWith, pointOf, view } from "./chart.js";
import { HOSTILE, HOSTILE_NAME, PLACES, hostileGather, inLens, launch, mustread, open, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const file = path.join(folder, "page.html");
const gather = hostileGather(folder);
const report = mustread("analyze", "-f", "html", gather);
const sweep = mustread("sweep", "-f", "html", "--grep", "onerror", gather, `${gather} is missing`);
const browser = await launch();

after(() => browser.close());

it("notices a page that escapes text only once in the lens", async () => {
  const { page, mishaps } = await open(browser, file, inLens("&lt;img src=x onerror=top.ran=1&gt;"));
  const seen = await mishaps();
  assert.ok(seen.includes("an injected script ran") && seen.some((mishap) => mishap.startsWith("request")), String(seen));
  await page.close();
});

for (const [place, embed] of PLACES) {
  describe(`the report ${place}`, () => {
    let page, frame, mishaps;
    const showRace = () => frame.locator(".title", { hasText: "installer-out-of-order" }).click();

    before(async () => ({ page, frame, mishaps } = await open(browser, file, embed(report))));
    after(() => page.close());

    it("opens on the worst story, zoomed to its pods", async () => {
      assert.match(await frame.textContent(".title[aria-pressed=true]"), /went back from revision 12 to 11/);
      assert.equal(await frame.locator(".columns:visible").count(), 1);
      assert.ok((await view(frame)).seconds < 100);
      await pointOf(frame, "back to revision 11, from 12");
    });

    it("quotes hostile text as it is", async () => {
      await frame.locator(".title", { hasText: "operator console" }).click();
      assert.ok((await frame.textContent("#mr-stories")).includes(HOSTILE));
    });

    it("zooms and pans", async () => {
      await showRace();
      const start = await view(frame);
      await frame.click("#mr-zoom-in");
      assert.ok(Math.abs((await view(frame)).seconds - start.seconds / 2) < 0.2);
      await frame.click("#mr-zoom-out");
      assert.deepEqual(await view(frame), start);

      await frame.hover("#mr-canvas", { position: { x: 600, y: 60 } });
      const { x, y } = await frame.locator("#mr-canvas").boundingBox();
      await page.mouse.down();
      await page.mouse.move(x + 400, y + 60);
      await page.mouse.up();
      assert.ok((await view(frame)).from > start.from);

      await frame.click("#mr-reset");
      const whole = await view(frame);
      assert.ok(whole.seconds > start.seconds && whole.lanes > start.lanes);
      await showRace();
      assert.deepEqual(await view(frame), start);
    });

    it("filters lanes as one types", async () => {
      await frame.locator("#mr-filter").pressSequentially("installer-12");
      assert.equal((await view(frame)).lanes, 2, "the pod and its node");
      await frame.fill("#mr-filter", HOSTILE);
      assert.equal((await view(frame)).lanes, 0);
      await frame.press("#mr-lanes", "ArrowDown");
      await frame.fill("#mr-filter", "");
    });

    it("shows the raw line and place of a span, a pin and a story's line", async () => {
      await showRace();
      for (const [click, title, log] of [
        [() => clickOn(frame, "creating the sandbox"), "creating the sandbox: 2022", "crio"],
        [() => clickOn(frame, "deletion requested"), "installer-11: deletion requested", "kubelet"],
        [() => frame.locator(".step", { hasText: "after it was deleted" }).click(), "installer-11: started", "crio"],
      ]) {
        await click();
        const detail = await detailWith(frame, title);
        assert.ok(detail.includes(HOSTILE), detail);
        assert.match(await frame.textContent("#mr-detail .place"), new RegExp(`masters/${log}_service.log:\\d+$`));
      }
    });

    it("lists the lines of a finding that is part of the story", async () => {
      await showRace();
      await frame.locator(".finding", { hasText: "sandbox-slow" }).click();
      await frame.locator(".step").last().click();
      await detailWith(frame, "crio_service.log");
    });

    it("works by keyboard", async () => {
      await frame.locator(".title", { hasText: "installer-out-of-order" }).press("Enter");
      const start = await view(frame);
      await frame.press("#mr-lanes", "+");
      assert.ok((await view(frame)).seconds < start.seconds);
      for (const key of ["-", "ArrowDown", "ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
      await detailWith(frame, "back to revision 11, from 12");
    });

    it("redraws in the dark", async () => {
      const isDark = () => document.getElementById("mr-canvas").getContext("2d").getImageData(1, 1, 1, 1).data[0] < 128;
      assert.equal(await frame.evaluate(isDark), false);
      await page.emulateMedia({ colorScheme: "dark" });
      await frame.waitForFunction(isDark);
    });

    it("made no request, ran no script from a log and threw nothing", async () => {
      assert.deepEqual(await mishaps(), []);
    });
  });

  it(`the sweep page ${place} filters, and keeps hostile text as text`, async () => {
    const { page, frame, mishaps } = await open(browser, file, embed(sweep));
    assert.ok((await frame.textContent("#mr-alerts")).includes(HOSTILE_NAME));
    const problems = await frame.locator("article").count();
    await frame.check("#mr-routine");
    assert.ok((await frame.locator("article").count()) > problems);
    await frame.fill("#mr-filter", "grep/onerror");
    assert.equal(await frame.locator("article").count(), 1);
    assert.ok((await frame.textContent("article pre")).includes("</script><script>"));
    assert.ok((await frame.textContent("article")).includes(HOSTILE_NAME));
    assert.deepEqual(await mishaps(), []);
    await page.close();
  });
}

it("draws once a collapsed lens is opened", async () => {
  const { page, frame, mishaps } = await open(browser, file, `<!DOCTYPE html><div hidden>${inLens(report)}</div>`);
  await page.evaluate(() => (document.querySelector("div").hidden = false));
  await frame.locator("#mr-view", { hasText: "lanes" }).waitFor();
  await pointOf(frame, "creating the sandbox");
  assert.deepEqual(await mishaps(), []);
  await page.close();
});

it("stays usable with 12,000 pods, and says what it left out", async () => {
  const log = path.join(folder, "kubelet.log");
  const line = (_, pod) => {
    const time = new Date(pod * 1000).toISOString().slice(11, 19);
    return `Mar 14 ${time}.000000 node-${pod % 20} hyperkube[1]: I0314 ${time}.000000 1 kubelet.go:2076] "SyncLoop ADD" source="api" pods=[load/pod-${pod}]\n`;
  };
  fs.writeFileSync(log, Array.from({ length: 12000 }, line).join(""));
  const html = mustread("analyze", "-f", "html", "--year", "2022", log);
  assert.ok(html.length < 5e6);
  const { page, frame, mishaps } = await open(browser, file, html);
  assert.match(await frame.textContent("#mr-alerts"), /leaves out [\d,]+ pods/);
  await frame.click("#mr-reset");
  assert.ok((await view(frame)).lanes >= 10000);
  await frame.fill("#mr-filter", "pod-1234");
  assert.equal((await view(frame)).lanes, 2);
  assert.deepEqual(await mishaps(), []);
  await page.close();
});
