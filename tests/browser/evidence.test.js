// What the chart shows is true, and each mark leads to its own line.

import assert from "node:assert/strict";
import path from "node:path";
import { describe, it } from "node:test";

import { chooseFinding, clickOn, detailWith, isRed, laneNames, pointOf, tooltips, view } from "./chart.js";
import { MASTERS, clusterGather } from "./cluster.js";
import { PLACES, ROOT, mustread, pageOpener, scratchFolder } from "./harness.js";
import { audit, readPage } from "./marks.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const gather = clusterGather(folder);
const report = mustread(gather, "-f", "html");
const fixturePage = (name) => mustread(path.join(ROOT, "fixtures", name), "-f", "html");

it("holds every mark to a line of its own node and time", () => {
  const { wrong, byNode, byTime } = audit(readPage(report));
  assert.deepEqual(wrong, []);
  assert.ok(byNode > 500 && byTime > 500);
});

it("notices a mark that cites another node's line", () => {
  const page = readPage(report);
  const bars = page.marks.filter((mark) => mark.name === "api-unreachable");
  bars[0].line = bars[1].line;
  assert.deepEqual(audit(page).wrong.map((text) => text.split(":")[0]), ["another node", "another time"]);
});

it("keeps each pin on its node when names are redacted", () => {
  const { findings } = readPage(mustread(gather, "-f", "html", "--redact"));
  const { pins } = findings.find((finding) => finding.rule === "probe-kill");
  assert.equal(new Set(pins.map((pin) => pin.row.node)).size, 3);
  pins.forEach((pin) => assert.ok(pin.row.node.startsWith("master-") && pin.line.text.includes(` ${pin.row.node} `), pin.line.text));
});

it("ends a revision at the next, also where a filter hides that installer", () => {
  const { marks } = readPage(mustread(path.join(ROOT, "fixtures/must-gather"), "-f", "html", "--pod", "installer-12*"));
  const { from, to } = marks.find((mark) => mark.name === "revision 12");
  assert.equal(Math.round((to - from) / 1000), 29);
});

for (const [place, embed] of PLACES) {
  describe(`evidence ${place}`, () => {
    const withReport = (use) => withPage(embed(report), use);

    it("gives each node's bar of a folded finding its own line, sentence and length", () => withReport(async ({ frame }) => {
      for (const node of MASTERS) {
        await frame.fill("#mr-filter", `api-unreachable node:${node}`);
        await clickOn(frame, "api-unreachable", node);
        assert.match(await detailWith(frame, `the kubelet on ${node}`), /for 118 s/);
        // The last master's line is long, so the report keeps only the end of its error.
        assert.match(await frame.textContent("#mr-detail .raw"), node === MASTERS[2] ? /^….*THE-END/ : new RegExp(`^May 14 \\S+ ${node} `));
      }
    }));

    it("pins a finding of three pods with one label on three nodes", () => withReport(async ({ frame }) => {
      await chooseFinding(frame, "and 2 more pods");
      const note = await frame.locator(".step span:last-child").first().textContent();
      const pinned = (await tooltips(frame)).filter(({ title }) => title === note);
      assert.deepEqual([...new Set(pinned.map(({ lane }) => lane.split(" on ")[1]))], MASTERS);
      assert.deepEqual(await frame.locator(".step span:nth-child(3)").allTextContents(), MASTERS.map((node) => `keeper on ${node}`));
    }));

    it("draws a failed installer in red, and one that succeeded not", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "pod:installer-5* node:cp-1");
      assert.ok(await isRed(frame, await pointOf(frame, "ran and failed with exit code 1", "kube-scheduler/installer-5")));
      assert.ok(!(await isRed(frame, await pointOf(frame, "running", "kube-apiserver/installer-5"))));
    }));

    it("paints an ongoing error over a routine spell", () => withReport(async ({ frame }) => {
      const routine = readPage(report).marks.find((mark) => mark.row.label === "authentication" && mark.look === "routine");
      assert.equal(routine.name, "Degraded");
      await frame.fill("#mr-filter", "authentication");
      const middle = await pointOf(frame, "not Available", "authentication");
      assert.ok(await isRed(frame, { ...middle, x: 760 }));
      await frame.click("#mr-canvas", { position: { ...middle, x: 760 } });
      await detailWith(frame, "has not been Available");
    }));

    it("leaves no line of one finding under the next", () => withReport(async ({ frame }) => {
      await chooseFinding(frame, "has not been Available");
      await frame.locator(".step").first().click();
      await detailWith(frame, "objects.json");
      await chooseFinding(frame, "and 2 more pods");
      assert.ok(await frame.isHidden("#mr-detail"));
      assert.doesNotMatch(await frame.textContent(".steps"), /authentication/);
    }));

    it("charts a finding of pasted lines on its own lane, within the axis", () =>
      withPage(embed(fixturePage("rules/revision-stalled/fault-pasted-lines.log")), async ({ frame }) => {
        await frame.click("#mr-reset");
        const { from, to } = await view(frame);
        assert.ok(from <= "10:00:00" && to >= "10:12:00", `${from} to ${to}`);
        await clickOn(frame, "revision-stalled");
        await detailWith(frame, "fault-pasted-lines.log:");
      }));

    it("charts only its own lanes for a finding with no pod", () => withReport(async ({ frame }) => {
      await chooseFinding(frame, "has not been Available");
      assert.deepEqual(await laneNames(frame), ["Cluster", "install and upgrades", "Operator conditions", "authentication"]);
    }));

    it("draws the upgrade, the drain and the boot, each with its line", () => withReport(async ({ frame }) => {
      await frame.fill("#mr-filter", "node:wk-0");
      for (const [title, line] of [["upgrade to 4.15.9", "700 of 873 done"], ["drain", "Draining node"], ["booted", "has been rebooted"]]) {
        await clickOn(frame, title);
        await frame.locator("#mr-detail .raw", { hasText: line }).waitFor();
      }
    }));

    it("lists the errors that no rule knows", () => withReport(async ({ frame }) => {
      await frame.click("#mr-errors summary");
      await frame.locator("#mr-errors button", { hasText: "flux capacitor" }).click();
      await detailWith(frame, "cp-0-kubelet.log:");
    }));

    it("draws a story from its root to its symptom, and charts the one that is clicked", () =>
      withPage(embed(fixturePage("must-gather")), async ({ frame }) => {
        const [root, symptom] = [frame.locator(".chain > .box"), frame.locator(".effects .box", { hasText: "revision-stalled" })];
        await symptom.click();
        assert.match(await frame.textContent(".body"), /waited 13 min for revision 12/);
        await pointOf(frame, "waiting for revision 12");
        assert.equal(await symptom.and(frame.locator(":focus[aria-pressed=true]")).count(), 1);
        await root.click();
        await pointOf(frame, "wrote revision 12");
      }));
  });
}
