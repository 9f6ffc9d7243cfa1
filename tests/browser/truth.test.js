// The report claims no more than its input shows, and says where it shows less.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { it } from "node:test";

import { chooseFinding, clickOn, detailWith, podLanes } from "./chart.js";
import { rebootLog } from "./cluster.js";
import { ROOT, mustread, pageOpener, runShown, scratchFolder } from "./harness.js";
import { readPage } from "./marks.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const reboot = mustread(rebootLog(folder), "--year", "2024", "-f", "html");
const fixture = (name) => path.join(ROOT, "fixtures", name);

it("draws no container as running through its node's reboot", () => withPage(reboot, async ({ page }) => {
  const runs = readPage(reboot).marks.filter(({ look }) => look === "run" || look === "failed");
  const ends = Object.fromEntries(runs.map(({ row, to }) => [row.label, new Date(to).toISOString().slice(11, 16)]));
  assert.deepEqual(ends, { "found-dead": "10:05", "never-seen-again": "10:05", done: "10:01", late: "10:15" });
  await page.click("#mr-reset");
  await clickOn(page, "running until the node went down", "found-dead");
  await detailWith(page, "No line shows when this ended.");
}));

it("names and charts the pods that a reboot stopped", () => withPage(reboot, async ({ page }) => {
  await chooseFinding(page, "node-rebooted");
  assert.match(await page.textContent(".body"), /2 running pods: shop\/found-dead and shop\/never-seen-again\./);
  assert.deepEqual(await podLanes(page), ["shop/found-dead", "shop/never-seen-again"]);
}));

for (const name of ["get-events.txt", "get-pods.txt", "error-of-a-task.txt", "status-fragment.txt"]) {
  it(`gives ages and no clock times for ${name}`, () => withPage(mustread(fixture(`pastes/${name}`), "-f", "html"), async ({ page }) => {
    await page.addInitScript(() => {
      window.painted = [];
      CanvasRenderingContext2D.prototype.fillText = (text) => window.painted.push(text);
    });
    await page.reload();
    for (const key of ["ArrowDown", "ArrowDown", "ArrowRight"]) await page.press("#mr-lanes", key);
    await detailWith(page, /ago|when pasted/);
    await page.waitForURL(/mark=/);
    const texts = await page.evaluate(() => [...window.painted, location.hash, ...[...document.querySelectorAll("#mr-view, #mr-detail b, .step")].map((part) => part.textContent)]);
    assert.doesNotMatch(texts.join("\n"), /\d\d:\d\d|UTC|\d{5} days/);
  }));
}

it("keeps a paste's true dates off its axis of ages", () => withPage(mustread(fixture("pastes/custom-resource.txt"), "-f", "html"), async ({ page }) => {
  assert.match(await page.textContent(".step"), /2025-06-17 08:00:00/);
  await page.waitForURL(/from=/);
  assert.match(page.url(), /from=-\d{1,5}ms&to=\d{1,5}ms/);
}));

for (const [style, value, isCut] of [
  ["quoted", "'RouteDegraded: the route of the console is not admitted by any router that\n      serves THE-END'", true],
  ["plain", "the route of the console is not admitted by any router that serves its domain\n      THE-END", true],
  ["block", "|-\n      RouteDegraded: no route\n      THE-END", true],
  ["short", "no route", false],
]) {
  it(`says whether a ${style} YAML value goes on, and how to see it`, () => {
    const file = path.join(folder, `${style} operator.yaml`);
    const condition = `  - type: Degraded\n    status: "True"\n    lastTransitionTime: "2022-03-14T10:12:00Z"\n    message: ${value}\n`;
    fs.writeFileSync(file, `apiVersion: config.openshift.io/v1\nkind: ClusterOperator\nmetadata:\n  name: console\nstatus:\n  conditions:\n${condition}`);
    return withPage(mustread(file, "-f", "html"), async ({ page }) => {
      await chooseFinding(page, "operator-degraded");
      await page.locator(".step").first().click();
      assert.equal((await detailWith(page, "route")).includes("may continue"), isCut);
      assert.equal((await page.textContent(".raw")).endsWith("…"), isCut);
      if (isCut) assert.match(runShown(await page.textContent("#mr-detail .command")), /THE-END/);
    });
  });
}

it("gives all of a rule's advice, and a command that runs", () => withPage(mustread(fixture("pastes/get-pods.txt"), "-f", "html"), async ({ page }) => {
  await chooseFinding(page, "crash-loop");
  assert.match(await page.textContent(".body"), /oc logs parser-0 -n books --previous\. In a must-gather, that is its previous\.log\./);
  assert.match(runShown(await page.textContent(".body .command")), /parser-0/);
}));
