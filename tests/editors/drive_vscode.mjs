// node drive_vscode.mjs CHROMIUM PORT FOLDER SCREENSHOT: uses the extension in a running code-server as an author would.

import assert from "node:assert/strict";
import { createRequire } from "node:module";

const { chromium } = createRequire(new URL("../../client-vscode/", import.meta.url))("playwright-core");
const [executablePath, port, folder, screenshot] = process.argv.slice(2);
const args = [
  ...["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"],
  ...["--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"],
];
const browser = await chromium.launch({ executablePath, args });
const page = await browser.newPage({ viewport: { width: 1180, height: 860 } });
const PATIENCE = 120_000;
const BRIEFLY = { timeout: 5000 };
page.setDefaultTimeout(PATIENCE);

const status = (text) => page.locator(".statusbar-item", { hasText: text }).waitFor();
const toast = (text, options) => page.locator(".notification-toast", { hasText: text }).first().waitFor(options);

// The editor redraws squiggles and closes menus and hovers whenever the diagnostics change, so any gesture may miss.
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
  const found = await page.waitForFunction(() => {
    const boxes = [...globalThis.document.querySelectorAll(".squiggly-error")].map((mark) => mark.getBoundingClientRect());
    const [top] = boxes.filter((box) => box.width > 0).sort((one, other) => one.y - other.y);
    return top && [top.x + top.width * 0.55, top.y + top.height / 2];
  });
  return found.jsonValue();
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

try {
  const payload = JSON.stringify([["openFile", `vscode-remote://127.0.0.1:${port}${folder}/paper.tex`]]);
  await page.goto(`http://127.0.0.1:${port}/?${new URLSearchParams({ folder, payload })}`);
  await status("3 ✗");
  await page.keyboard.press("Control+b");
  await page.locator(".codelens-decoration", { hasText: "steps verified · Localize" }).first().waitFor();
  await page.locator(".view-line", { hasText: "✓" }).first().waitFor();

  assert.match(await persist(readHover), /2ab/);
  await page.screenshot({ path: screenshot });

  await persist(async () => {
    await runAction("Localize faulty steps");
    await toast("line 19", { timeout: 30_000 });
  });
  // Only the gesture is repeated: a second fix would mend another slip.
  await persist(() => runAction("Replace"));
  await status("2 ✗");
  await page.locator(".view-line", { hasText: /a\^2\s\+\s2ab\s\+\sb\^2/ }).waitFor();

  const counted = page.locator(".statusbar-item", { hasText: "✗" });
  await Promise.all([counted.waitFor({ state: "hidden" }), persist(() => runCommand("Restart Server"))]);
  await status("2 ✗");
  await persist(() => runCommand("Localize Faulty Steps"));
  await toast("no fault found");

  await persist(() => runCommand("Open Report"));
  await page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("2 refuted").first().waitFor();
  assert.equal(await page.locator(".notification-toast .codicon-error").count(), 0);
} catch (error) {
  await page.screenshot({ path: `${screenshot}.failed.png` });
  throw error;
} finally {
  await browser.close();
}
