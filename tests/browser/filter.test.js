// The list of findings and the chart give one answer to a filter, and lose nothing that was chosen.

import assert from "node:assert/strict";
import path from "node:path";
import { it } from "node:test";

import { chooseFinding, laneNames, podLanes, view } from "./chart.js";
import { MASTERS, clusterGather } from "./cluster.js";
import { ROOT, mustread, pageOpener, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const report = mustread(clusterGather(folder), "-f", "html");

const listed = (page) => page.locator(".story:not([hidden]) :is(.title, .matches .finding)").allTextContents();
const chosen = (page) => page.locator(".story:not([hidden]) .title[aria-pressed=true]").allTextContents();

it("charts the findings that match by a word of their sentence", () => withPage(report, async ({ page }) => {
  await page.fill("#mr-filter", "startup");
  assert.match(String(await listed(page)), /probe-kill/);
  assert.deepEqual(await podLanes(page), MASTERS.map((node) => `openshift-infra/keeper-${node}`));
}));

it("words and counts a folded finding for the node that is asked for", () => withPage(report, async ({ page }) => {
  await page.fill("#mr-filter", "node:cp-2");
  const titles = await listed(page);
  assert.match(titles.find((title) => title.includes("probe-kill")), /cp-2.*1 of 3 similar cases/);
  assert.doesNotMatch(String(titles), /cp-[01]|more (pod|node)/);
  assert.match(await page.textContent("#mr-count"), new RegExp(`matches ${titles.length} of`));
}));

it("lists no finding that has the node in one case and the pod in another", () => withPage(report, async ({ page }) => {
  await page.fill("#mr-filter", "node:cp-0 pod:keeper-cp-1");
  assert.deepEqual([await listed(page), (await view(page)).lanes], [[], 0]);
  await page.fill("#mr-filter", "node:cp-0 namespace:openshift-infra");
  assert.deepEqual([(await listed(page)).length, await podLanes(page)], [1, ["openshift-infra/keeper-cp-0"]]);
}));

it("lists and charts a namespace's finding that has no pod", () =>
  withPage(mustread(path.join(ROOT, "fixtures/pastes/custom-resource.txt"), "-f", "html"), async ({ page }) => {
    await page.fill("#mr-filter", "namespace:studio");
    assert.deepEqual([(await listed(page)).length, await laneNames(page)], [1, ["Cluster", "object-unhealthy"]]);
  }));

it("keeps the chosen finding while a filter is typed and erased", () => withPage(report, async ({ page }) => {
  await chooseFinding(page, "probe-kill");
  const before = [await chosen(page), await view(page)];
  await page.locator("#mr-filter").pressSequentially("pod:keeper-cp-1");
  assert.match(String(await chosen(page)), /probe-kill/);
  await page.fill("#mr-filter", "");
  assert.deepEqual([await chosen(page), await view(page)], before);
}));

it("brings back a node's lanes, and then all, as one zooms out", () => withPage(report, async ({ page }) => {
  await page.click("#mr-reset");
  const all = (await view(page)).lanes;
  await chooseFinding(page, "probe-kill");
  const counts = [(await view(page)).lanes];
  for (let click = 0; click < 6; click++) {
    await page.click("#mr-zoom-out");
    counts.push((await view(page)).lanes);
  }
  assert.ok(new Set(counts).size > 2 && counts.at(-1) === all, String(counts));
  assert.match(String(await chosen(page)), /probe-kill/);
  await page.uncheck("#mr-all-lanes");
  assert.ok((await view(page)).lanes < all / 2);
}));
