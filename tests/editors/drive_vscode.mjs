// node drive_vscode.mjs SCENARIO CHROMIUM PORT FOLDER STARTS SCREENSHOT
// Uses the extension in a running code-server as an author would. STARTS gains a line whenever slipcheck is started.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../client-vscode/", import.meta.url))("playwright-core");
const [scenario, executablePath, port, folder, starts, screenshot] = process.argv.slice(2);
const args = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
  ...["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
];
const browser = await chromium.launch({ executablePath, args, timeout: 180_000 });
const page = await browser.newPage({ viewport: { width: 1180, height: 860 } });
const PATIENCE = 180_000;
const BRIEFLY = { timeout: 10_000 };
const A_WHILE = { timeout: 30_000 };
page.setDefaultTimeout(PATIENCE);

const status = (text) => page.locator(".statusbar-item", { hasText: text }).waitFor();
const toast = (text, options) => page.locator(".notification-toast", { hasText: text }).first().waitFor(options);
const timesStarted = (command) => readFileSync(starts, "utf8").split("\n").filter((line) => line === command).length;

// The editor redraws squiggles and closes menus and hovers whenever the diagnostics change, so any gesture may miss.
// Each is therefore harmless to repeat, and is repeated until its effect is seen.
async function persist(gesture) {
  const deadline = Date.now() + PATIENCE;
  for (;;) {
    try {
      return await gesture();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await page.keyboard.press("Escape");
      await page.waitForTimeout(250);
    }
  }
}

// A point on the topmost squiggle, measured in one go inside the page.
async function slip() {
  const measure = () => {
    const boxes = [...globalThis.document.querySelectorAll(".squiggly-error")].map((mark) => mark.getBoundingClientRect());
    const [top] = boxes.filter((box) => box.width > 0).sort((one, other) => one.y - other.y);
    return top && [top.x + top.width * 0.55, top.y + top.height / 2];
  };
  return (await page.waitForFunction(measure, undefined, BRIEFLY)).jsonValue();
}

async function readHover() {
  const hover = page.locator(".monaco-hover:visible", { hasText: "refuted" });
  await page.mouse.move(900, 150);
  await hover.waitFor({ state: "hidden", ...BRIEFLY });
  await page.mouse.move(...(await slip()), { steps: 3 });
  const text = await hover.innerText(BRIEFLY);
  assert.doesNotMatch(text, /hover again/);
  return text;
}

async function runAction(title) {
  await page.mouse.click(...(await slip()));
  await page.keyboard.press("Control+.");
  const row = page.locator(".action-widget .monaco-list-row", { hasText: title });
  const box = await row.boundingBox(BRIEFLY);
  await page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 3 });
  assert(await row.isVisible(), `the menu with "${title}" closed`);
  await page.mouse.click(box.x + 42, box.y + box.height / 2);
}

async function runCommand(title) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>slipcheck: ${title}`, BRIEFLY);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click(BRIEFLY);
}

async function startBy(title, command) {
  const before = timesStarted(command);
  await persist(async () => {
    await runCommand(title);
    for (const deadline = Date.now() + A_WHILE.timeout; timesStarted(command) === before; ) {
      assert(Date.now() < deadline, `"${title}" did not run \`slipcheck ${command}\``);
      await page.waitForTimeout(100);
    }
  });
}

async function trusted() {
  await page.keyboard.press("Control+b");
  await page.locator(".codelens-decoration", { hasText: "steps verified · Localize" }).first().waitFor();
  await page.locator(".view-line", { hasText: "✓" }).first().waitFor();

  assert.match(await persist(readHover), /2ab/);
  await page.screenshot({ path: screenshot });

  await persist(async () => {
    await runAction("Localize faulty steps");
    await toast("line 19", A_WHILE);
  });
  await persist(async () => {
    await runAction("Localize what this rests on");
    await toast("the result rests on", A_WHILE);
  });
  const mended = page.locator(".view-line", { hasText: /a\^2\s\+\s2ab\s\+\sb\^2/ });
  await persist(async () => {
    if (!(await mended.isVisible())) await runAction(/Replace .ab. with .2ab./);
    await mended.waitFor(BRIEFLY);
  });
  await status("2 ✗");

  await startBy("Restart Server", "server");
  await persist(async () => {
    await mended.click(BRIEFLY);
    await runCommand("Localize Faulty Steps");
    await toast("no fault found", A_WHILE);
  });
  await status("2 ✗");

  await startBy("Open Report", "check");
  await page.frameLocator("iframe.webview").first().frameLocator("#active-frame").getByText("2 refuted").first().waitFor();
}

async function untrusted() {
  await status("Restricted Mode");
  // The count spins until every check, that of the oracle too, has ended.
  await page.locator(".statusbar-item:not(:has(.codicon-sync))", { hasText: "3 ✗" }).waitFor();
}

try {
  const payload = JSON.stringify([["openFile", `vscode-remote://127.0.0.1:${port}${folder}/paper.tex`]]);
  await page.goto(`http://127.0.0.1:${port}/?${new URLSearchParams({ folder, payload })}`);
  await status("3 ✗");
  await { trusted, untrusted }[scenario]();
  const errors = page.locator(".notification-toast:has(.codicon-error)", { hasText: /slipcheck/i });
  assert.deepEqual(await errors.allInnerTexts(), []);
} catch (error) {
  await page.screenshot({ path: `${screenshot}.failed.png` });
  throw error;
} finally {
  await browser.close();
}
