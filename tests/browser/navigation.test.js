// Finding one's way in a report: the filter, the pane, the keyboard and the address.

import assert from "node:assert/strict";
import path from "node:path";
import { describe, it } from "node:test";

import { chooseFinding, clickOn, detailWith, laneNames, podLanes, tooltips, view } from "./chart.js";
import { LONG_QUERY, clusterGather, hex, uidOf } from "./cluster.js";
import { PLACES, ROOT, mustread, pageOpener, run, runShown, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const gather = clusterGather(folder);
const report = mustread(gather, "-f", "html");
const KEEPER = "openshift-infra/keeper-cp-1";

const shownRules = async (frame) => (await frame.locator(".story:not([hidden]) > .title .tags").allTextContents()).map((tags) => tags.trim().split(" ")[0]);

it("finds the pods that the same flags find", () => withPage(report, async ({ frame }) => {
  for (const flags of [
    ["--pod", "installer-5-cp-[01]"],
    ["--pod", "openshift-kube-s*/installer-?-*"],
    ["--pod", "{keeper,installer-5}-cp-2"],
    ["--pod", uidOf(KEEPER).slice(0, 13)],
    ["--pod", `cri-o://${hex(KEEPER, "app")}`],
    ["--pod", "web-0-1", "-p", "web-2-1"],
    ["--node", "cp-1.lab.example", "--namespace", "openshift-*"],
    ["-n", "openshift-infra"],
  ]) {
    const { pods } = JSON.parse(run("pods", gather, "-f", "json", ...flags).stdout);
    await frame.fill("#mr-filter", flags.join(" "));
    assert.deepEqual((await podLanes(frame)).sort(), pods.map((pod) => `${pod.namespace}/${pod.name}`).sort(), flags.join(" "));
  }
}));

for (const [place, embed] of PLACES) {
  describe(`finding one's way ${place}`, () => {
    const withReport = (use) => withPage(embed(report), use);

    it("narrows findings and lanes, and keeps the filter at a click", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "pod:keeper-cp-1");
      assert.deepEqual([await shownRules(frame), await podLanes(frame)], [["probe-kill"], [KEEPER]]);
      await chooseFinding(frame, "probe-kill");
      assert.equal(await frame.inputValue("#mr-filter"), "pod:keeper-cp-1");
      assert.deepEqual(await shownRules(frame), ["probe-kill"]);
    }));

    it("tells pods of one label apart, and zooms to them and then to one", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "installer-5 cp-0");
      const names = (await laneNames(frame)).filter((name) => name.includes("/"));
      const both = await view(frame);
      assert.ok(names.length === 2 && both.seconds < 120, JSON.stringify([names, both]));
      await clickOn(frame, names[0]);
      assert.ok((await view(frame)).seconds < 40);
    }));

    it("keeps a node's name and trouble in view while its pods scroll", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "namespace:shop");
      await frame.locator("#mr-lanes").evaluate((box) => (box.scrollTop = 500));
      const top = (await tooltips(frame)).filter(({ y }) => y < 50);
      assert.ok(top.every(({ lane }) => lane === "cp-0"));
      await clickOn(frame, "api-unreachable", "cp-0");
      await detailWith(frame, "the kubelet on cp-0");
      assert.equal(await frame.locator("#mr-lanes").evaluate((box) => box.scrollTop), 500);
    }));

    it("shows a step's line within the window, marks the step and keeps the focus", () => withReport(async ({ page, frame }) => {
      await chooseFinding(frame, "and 2 more pods");
      await frame.locator(".step").nth(1).press("Enter");
      await frame.locator("#mr-detail .raw").waitFor();
      await frame.waitForFunction(() => {
        const [line, offset] = [document.querySelector(".raw").getBoundingClientRect(), frameElement?.getBoundingClientRect().top ?? 0];
        return offset + line.top >= 0 && offset + line.bottom <= top.innerHeight;
      });
      assert.equal(await frame.textContent(".step[aria-pressed=true]:focus .number"), "2");
      await page.keyboard.press("Escape");
      assert.equal(await frame.locator("#mr-detail:visible, .step[aria-pressed=true]").count(), 0);
    }));

    it("expands a long line, and gives a command that prints what was cut", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "api-unreachable node:cp-2");
      await clickOn(frame, "api-unreachable", "cp-2");
      const height = async () => (await frame.locator("#mr-detail .raw").boundingBox()).height;
      const folded = await height();
      await frame.getByText("Expand the line").click();
      assert.ok((await height()) > folded);
      assert.ok(runShown(await frame.textContent("#mr-detail .command")).includes(LONG_QUERY));
    }));

    it("leaves Alt+Left to the browser", () => withReport(async ({ frame }) => {
      const isLeftAlone = (altKey) => frame.locator("#mr-lanes").evaluate(
        (box, altKey) => box.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", altKey, cancelable: true })), altKey);
      assert.deepEqual([await isLeftAlone(true), await isLeftAlone(false)], [true, false]);
    }));
  });
}

it("says which filters made it, and opens on their window", () =>
  withPage(mustread(gather, "-f", "html", "--node", "cp-1", "--since", "10:30", "--until", "10:35"), async ({ page }) => {
    assert.match(await page.textContent("#mr-alerts"), /made with --node cp-1 --since 2024-05-14T10:30:00Z --until 2024-05-14T10:35:00Z/);
    const { from, to } = await view(page);
    assert.deepEqual([from, to], ["10:30:00", "10:35:00"]);
  }));

it("names its input in its title, and the nodes that lack a journal", () => withPage(report, async ({ page }) => {
  assert.match(await page.title(), /^mustread: mustread-\w+\/cluster · 2024-05-14 11:00 · \d problems?\.$/);
  assert.match(await page.textContent("#mr-about"), /no journal for wk-0\./);
}));

it("gives no all-clear where health was not shown", () =>
  withPage(mustread(path.join(ROOT, "fixtures/rules/operator-degraded/healthy-half-a-minute.yaml"), "-f", "html"), async ({ page }) => {
    assert.match(await page.textContent("h1.inconclusive"), /Inconclusive/);
    assert.match(await page.textContent("#mr-alerts"), /not enough to show/);
  }));
