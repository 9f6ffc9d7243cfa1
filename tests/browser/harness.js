// Makes pages from a gather full of hostile text, and opens them as a file or the way Prow does.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
const MUSTREAD = process.env.MUSTREAD ?? path.join(ROOT, "target/debug/mustread");
const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Each part sets `top.ran` if it is ever parsed as markup. They are short, as reports cut long quotes. */
export const HOSTILE = `</script><script>top.ran=1</script>"'><img src=x onerror=top.ran=1>&lt;img src=y onerror=top.ran=1&gt;&quot;<!--`;
export const HOSTILE_NAME = `"><img src=x onerror=top.ran=1>&lt;img src=y onerror=top.ran=1&gt;`;

const OPERATOR = `apiVersion: config.openshift.io/v1
kind: ClusterOperator
metadata:
  name: console
status:
  conditions:
  - type: Degraded
    status: "True"
    reason: Hostile
    lastTransitionTime: "2022-03-14T10:12:00Z"
    message: ${JSON.stringify(HOSTILE)}
`;

/** The path of a program, or the empty string. */
export function findProgram(name) {
  return spawnSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).stdout.trim();
}

export function launch() {
  const executablePath = findProgram(process.env.CHROMIUM ?? "chromium");
  assert.ok(executablePath, "chromium is not on the PATH; CHROMIUM names another");
  return chromium.launch({ executablePath, args: FLAGS });
}

/** A folder that is removed after the tests. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "mustread-"));
  after(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Gives a function that runs `use` on a page, and then holds that nothing went wrong in it. */
export async function pageOpener(folder) {
  const browser = await launch();
  after(() => browser.close());
  return async (html, use) => {
    const opened = await open(browser, path.join(folder, "page.html"), html, { viewport: { width: 1280, height: 800 } });
    await use(opened);
    assert.deepEqual(await opened.mishaps(), []);
    await opened.page.close();
  };
}

/** Copies the fixture, with hostile text in its folder's name, in cited lines and in an operator's message. */
export function hostileGather(folder) {
  const gather = path.join(folder, HOSTILE_NAME);
  fs.cpSync(path.join(ROOT, "fixtures/must-gather"), gather, { recursive: true });
  for (const name of ["kubelet_service.log", "crio_service.log"]) {
    const log = path.join(gather, "host_service_logs/masters", name);
    const text = fs.readFileSync(log, "utf8");
    fs.writeFileSync(log, text.replace(/(SyncLoop|Started container|Running pod sandbox|Ran pod sandbox).*/g, (line) => `${line} note=${HOSTILE}`));
  }
  const operators = path.join(gather, "cluster-scoped-resources/config.openshift.io/clusteroperators");
  fs.mkdirSync(operators, { recursive: true });
  fs.writeFileSync(path.join(operators, "console.yaml"), OPERATOR);
  return gather;
}

export function run(...args) {
  const outcome = spawnSync(MUSTREAD, args, { encoding: "utf8", maxBuffer: 1 << 26 });
  assert.ifError(outcome.error);
  return outcome;
}

/** What a command that a page shows prints, when it is pasted into a shell. */
export function runShown(command) {
  const { stdout, stderr, status } = spawnSync("sh", ["-c", `mustread() { "$0" "$@"; }; ${command}`, MUSTREAD], { encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stdout;
}

/** The page that a command prints. */
export function mustread(...args) {
  const { stdout, stderr } = run(...args);
  assert.match(stdout, /<\/html>\n$/, stderr);
  return stdout;
}

/** Prow's HTML lens escapes only the double quote, so the browser decodes the page's entities twice. */
export function inLens(html) {
  const height = `new ResizeObserver(() => setTimeout(() => (frameElement.height = wrapper.offsetHeight))).observe(wrapper)`;
  const content = `<div id="wrapper">${html}</div><script>${height}</script>`.replaceAll('"', "&quot;");
  return `<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
    <iframe srcdoc="${content}" sandbox="allow-scripts allow-popups allow-same-origin" scrolling="no" width="100%"></iframe>`;
}

export const PLACES = [["as a file", (html) => html], ["in Prow's lens", inLens]];

/** Opens `html` from `file`. Any other request is refused; `mishaps` lists those, errors and injected scripts. */
export async function open(browser, file, html, options = {}) {
  fs.writeFileSync(file, html);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1300, height: 1400 }, offline: true, ...options });
  page.setDefaultTimeout(15000);
  const seen = [];
  const isOwn = (request) => request.url().split("#")[0] === url;
  page.on("request", (request) => isOwn(request) || seen.push(`request for ${request.url()}`));
  page.on("pageerror", (error) => seen.push(error.message));
  await page.route("**/*", (route) => (isOwn(route.request()) ? route.continue() : route.abort()));
  await page.goto(url);
  const frame = page.frames().at(-1);
  const mishaps = async () => [
    ...seen,
    ...((await page.evaluate(() => window.ran)) ? ["an injected script ran"] : []),
    ...((await frame.locator("img, #mr script").count()) > 0 ? ["text became markup"] : []),
  ];
  return { page, frame, mishaps };
}
