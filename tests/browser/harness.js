// Makes pages from a gather full of hostile text, and opens them as a file or the way Prow does.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const ROOT = path.resolve(import.meta.dirname, "../..");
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

export function launch() {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: FLAGS });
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

export function mustread(...args) {
  const { stdout, stderr, error } = spawnSync(MUSTREAD, args, { encoding: "utf8", maxBuffer: 1 << 26 });
  assert.ifError(error);
  assert.match(stdout, /<\/html>\n$/, stderr);
  return stdout;
}

/** Prow's HTML lens escapes only the double quote, so the browser decodes the page's entities twice. */
export function inLens(html) {
  const height = `new ResizeObserver(() => (frameElement.height = wrapper.offsetHeight)).observe(wrapper)`;
  const content = `<div id="wrapper">${html}</div><script>${height}</script>`.replaceAll('"', "&quot;");
  return `<!DOCTYPE html><meta charset="utf-8"><link rel="icon" href="data:,">
    <iframe srcdoc="${content}" sandbox="allow-scripts allow-popups allow-same-origin" scrolling="no" width="100%"></iframe>`;
}

/** Opens `html` from `file`. Any other request is refused; `mishaps` lists those, errors and injected scripts. */
export async function open(browser, file, html, options = {}) {
  fs.writeFileSync(file, html);
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1300, height: 1400 }, offline: true, ...options });
  const seen = [];
  page.on("request", (request) => request.url() === url || seen.push(`request for ${request.url()}`));
  page.on("pageerror", (error) => seen.push(error.message));
  await page.route("**/*", (route) => (route.request().url() === url ? route.continue() : route.abort()));
  await page.goto(url);
  const frame = page.frames().at(-1);
  const mishaps = async () => [
    ...seen,
    ...((await page.evaluate(() => window.ran)) ? ["an injected script ran"] : []),
    ...((await frame.locator("img, #mr script").count()) > 0 ? ["text became markup"] : []),
  ];
  return { page, frame, mishaps };
}

/** A point of the chart whose tooltip is `title`. */
export async function pointOf(frame, title) {
  const point = await frame.locator("#mr-canvas").evaluate((canvas, title) => {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    for (let y = 2; y < height; y += 6) {
      const across = [];
      for (let x = 0; x < width; x += 4) {
        canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: left + x, clientY: top + y }));
        if (canvas.title === title) across.push(x);
      }
      if (across.length > 0) return { x: across[across.length >> 1], y: y + 2 };
    }
    return null;
  }, title);
  assert.ok(point, `nothing in the chart is called "${title}"`);
  return point;
}
