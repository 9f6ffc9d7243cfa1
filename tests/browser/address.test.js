// The report's address: links, reloads and Back.

import assert from "node:assert/strict";
import { it } from "node:test";

import { chooseFinding, clickOn, detailWith, view } from "./chart.js";
import { clusterGather } from "./cluster.js";
import { inLens, mustread, pageOpener, scratchFolder } from "./harness.js";

const folder = scratchFolder();
const withPage = await pageOpener(folder);
const report = mustread(clusterGather(folder), "-f", "html");

const state = async (page) => [await page.locator(".title[aria-pressed=true]").allTextContents(), await page.inputValue("#mr-filter"), await view(page)];

it("restores finding, filter and zoom on a reload, from a link and on Back", () => withPage(report, async ({ page }) => {
  const opening = await state(page);
  await page.locator("#mr-filter").pressSequentially("keeper");
  const filtered = await state(page);
  await chooseFinding(page, "probe-kill");
  const unzoomed = page.url();
  await page.click("#mr-zoom-in");
  await page.waitForURL((url) => url.href !== unzoomed);
  const [chosen, link] = [await state(page), page.url()];

  await page.reload();
  assert.deepEqual(await state(page), chosen);
  for (const earlier of [filtered, opening]) {
    await page.goBack();
    assert.deepEqual(await state(page), earlier);
  }
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await state(page), chosen);
}));

it("ignores what makes no sense in the address", () => withPage(report, async ({ page }) => {
  await page.goto(`${page.url().split("#")[0]}#finding=gone&filter=%&from=soon&to=9999&line=x&mark=9999.-1&top=far&errors=length`);
  await page.reload();
  assert.equal(await page.inputValue("#mr-filter"), "%");
  assert.deepEqual([(await view(page)).from, await page.locator("[aria-pressed=true]").count()], ["09:59:24", 0]);
}));

it("leaves the address and the history of Prow's page alone", () => withPage(inLens(report), async ({ page, frame }) => {
  const outer = () => page.evaluate(() => [location.href, history.length, document.title]);
  const before = await outer();
  await frame.fill("#mr-filter", "keeper");
  await chooseFinding(frame, "probe-kill");
  await page.waitForTimeout(300);
  assert.deepEqual([await outer(), frame.url()], [before, "about:srcdoc"]);
}));

it("holds the raw line, the lanes and how far they are scrolled in a link", () => withPage(report, async ({ page }) => {
  const whole = async () => [await state(page), await page.textContent("#mr-detail"), await page.locator("#mr-lanes").evaluate((box) => box.scrollTop)];
  const chooseStep = () => chooseFinding(page, "probe-kill").then(() => page.locator(".step").nth(1).click());
  const chooseMark = async () => {
    await page.fill("#mr-filter", "node:cp-1");
    await page.locator("#mr-lanes").evaluate((box) => (box.scrollTop = 300));
    await clickOn(page, "running", "shop/web");
  };
  const chooseErrors = () => page.click("#mr-errors summary").then(() => page.click("#mr-errors button"));
  for (const [choose, field] of [[chooseStep, /line=2/], [chooseMark, /lanes=all.*mark=/], [chooseErrors, /errors=1/]]) {
    await choose();
    await page.waitForURL(field);
    await page.waitForTimeout(300);
    const [chosen, link] = [await whole(), page.url()];
    await page.goto("about:blank");
    await page.goto(link);
    await detailWith(page, ".log:");
    assert.deepEqual(await whole(), chosen);
  }
}));

it("goes Back through every filter that was looked at", () => withPage(report, async ({ page }) => {
  await page.fill("#mr-filter", "keeper");
  await page.click("#mr-zoom-in");
  await page.fill("#mr-filter", "installer");
  await page.waitForTimeout(1100);
  await page.fill("#mr-filter", "shop");
  await page.fill("#mr-filter", "");
  for (const earlier of ["shop", "installer", "keeper", ""]) {
    await page.goBack();
    assert.equal(await page.inputValue("#mr-filter"), earlier);
  }
}));

it("says that a link's finding is not on the page", () => withPage(report, async ({ page }) => {
  await page.goto(`${page.url().split("#")[0]}#finding=gone-1234`);
  assert.match(await page.getByRole("alert").textContent(), /gone-1234, which is not on this page/);
  await chooseFinding(page, "probe-kill");
  assert.equal(await page.getByRole("alert").count(), 0);
}));
