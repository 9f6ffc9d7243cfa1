// The sweep page.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { describe, it } from "node:test";

import { PLACES, ROOT, mustread, pageOpener, run, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const template = JSON.parse(run(path.join(ROOT, "fixtures/must-gather"), "-f", "json").stdout);

/** Saves a report of that day in March, with a finding for each signature and severity. */
function saved(name, day, verdict, severities = {}) {
  const findings = Object.entries(severities).map(([signature, severity]) => ({ ...template.findings[0], id: signature, signature, severity }));
  const cluster = { ...template.cluster, gathered_at: new Date(Date.UTC(2022, 2, day)).toISOString() };
  fs.writeFileSync(path.join(folder, name), JSON.stringify({ ...template, cluster, verdict, findings }));
  return path.join(folder, name);
}

const runs = [
  saved("late", 20, "problems", { common: "warning", severe: "critical" }),
  ...[11, 12, 13, 14, 15].map((day) => saved(`day-${day}`, day, "problems", { common: "warning", flaky: "info" })),
  saved("early", 10, "problems", { common: "error", flaky: "warning" }),
  ...[1, 2, 3].map((day) => saved(`quiet-${day}`, day, "clear", { flaky: "info", dull: "info" })),
  saved("thin", 21, "inconclusive"),
];
const sweepOf = (...args) => mustread("sweep", "-f", "html", ...args);
const sweep = sweepOf(...runs);

const signatures = (frame) => frame.locator("article b").allTextContents();
const card = (frame, signature) => frame.locator("article", { has: frame.locator("b", { hasText: signature }) });
const runNames = async (parent) => (await parent.locator("li > :first-child").allTextContents()).map((name) => path.basename(name));

for (const [place, embed] of PLACES) {
  describe(`the sweep ${place}`, () => {
    it("names every run of a signature, and marks the first", () => withPage(embed(sweep), async ({ frame }) => {
      const common = card(frame, "common");
      await common.getByText("2 more runs").click();
      await common.locator("details li").first().waitFor();
      assert.deepEqual(await runNames(common), ["early", "day-11", "day-12", "day-13", "day-14", "day-15", "late"]);
      assert.match(await common.locator("li:has(.first)").textContent(), /early/);
    }));

    it("links the runs that are links", () => withPage(embed(sweep.replaceAll(folder, "https://ci.example")), async ({ frame }) => {
      assert.equal(await card(frame, "severe").locator("li a").getAttribute("href"), "https://ci.example/late");
    }));

    it("counts routine runs apart from a warning's", () => withPage(embed(sweep), async ({ frame }) => {
      assert.match(await card(frame, "flaky").textContent(), /1 of 10 runs \(10\.0%\), and routine in 8 more/);
      assert.deepEqual(await runNames(card(frame, "flaky")), ["early"]);
      assert.equal(await card(frame, "flaky").locator(".own:not([height='0'])").count(), 1);
    }));

    it("orders as the user chooses", () => withPage(embed(sweep), async ({ frame }) => {
      assert.deepEqual(await signatures(frame), ["common", "severe", "flaky"]);
      for (const [order, first] of [["most runs, routine too", "flaky"], ["worst first", "severe"], ["most runs with the problem", "common"], ["newest first", "severe"]]) {
        await frame.selectOption("#mr-order", order);
        assert.equal((await signatures(frame))[0], first, order);
      }
    }));

    it("shows an inconclusive run as not clean", () => withPage(embed(sweep), async ({ frame }) => {
      const unsure = frame.locator("#mr-runs .inconclusive");
      await unsure.getByText("1 run showed no problem, but had too little data").click();
      await unsure.locator("li").waitFor();
      assert.deepEqual(await runNames(unsure), ["thin"]);
      assert.match(await frame.textContent("#mr-runs .clear"), /^3 runs had no problems/);
      assert.equal(await card(frame, "common").locator(".unsure").count(), 1);
    }));
  });
}

it("says that healthy runs are, and only if all are", async () => {
  const quiet = runs.filter((run) => run.includes("quiet-"));
  await withPage(sweepOf(...quiet), async ({ page }) => {
    assert.match(await page.textContent("h1.clear"), /no problems found in 3 runs/);
    assert.match(await page.textContent("#mr-view"), /Hidden as routine: 2/);
  });
  await withPage(sweepOf(...quiet, runs.at(-1)), async ({ page }) => {
    assert.match(await page.textContent("h1.inconclusive"), /1 of 4 runs had too little data to show health/);
  });
});

it("counts the matches of --grep apart from problems, as its list of runs does", () => {
  const logs = ["must-gather", "rules/node-rebooted/healthy-only-the-kubelet-restarts.log"].map((name) => path.join(ROOT, "fixtures", name));
  return withPage(sweepOf("--grep", "kubelet", ...logs), async ({ page }) => {
    assert.match(await page.textContent("h1"), /problems in 1 of 2 runs\. --grep matched in 2 runs\./);
    assert.match(await page.textContent("#mr-runs .problems"), /^1 run /);
    assert.equal(await card(page, "grep/kubelet").locator(".badge").first().textContent(), "search");
  });
});

it("restores its controls and its list on Back, on a reload and after a visit elsewhere", () => withPage(sweep, async ({ page }) => {
  const state = async () => [await page.inputValue("#mr-filter"), await page.inputValue("#mr-order"), await page.isChecked("#mr-routine"), await signatures(page)];
  const states = [await state()];
  for (const change of [() => page.check("#mr-routine"), () => page.selectOption("#mr-order", "worst first"), () => page.fill("#mr-filter", "l")]) {
    await change();
    states.push(await state());
  }
  await page.reload();
  assert.deepEqual(await state(), states.at(-1));
  await page.goto("about:blank");
  for (const earlier of states.reverse()) {
    await page.goBack();
    assert.deepEqual(await state(), earlier);
  }
}));

it("opens with the routine signatures under --all", () => withPage(sweepOf("--all", ...runs), async ({ page }) => {
  assert.deepEqual(await signatures(page), ["common", "severe", "flaky", "dull"]);
}));

it("reaches every one of 250 signatures", () => {
  const many = Object.fromEntries(Array.from({ length: 250 }, (_, index) => [`fault-${index}`, "error"]));
  return withPage(sweepOf(saved("many", 1, "problems", many)), async ({ page }) => {
    while (await page.isVisible("#mr-more")) await page.click("#mr-more");
    assert.equal(new Set(await signatures(page)).size, 250);
  });
});
