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
page.setDefaultTimeout(120_000);

const status = (text) => page.locator(".statusbar-item", { hasText: text }).waitFor();
const toast = (text) => page.locator(".notification-toast", { hasText: text }).first().waitFor();

async function slip() {
  const boxes = await Promise.all((await page.locator(".squiggly-error").all()).map((mark) => mark.boundingBox()));
  const [top] = boxes.sort((one, other) => one.y - other.y);
  return [top.x + top.width * 0.55, top.y + top.height / 2];
}

async function runAction(title) {
  await page.mouse.click(...(await slip()));
  const row = page.locator(".action-widget .monaco-list-row", { hasText: title });
  // The menu closes whenever the diagnostics change, so it may take a second try.
  for (let attempt = 0; !(await row.isVisible()); attempt++) {
    assert(attempt < 20, `no action "${title}"`);
    await page.keyboard.press("Control+.");
    await row.waitFor({ timeout: 4000 }).catch(() => undefined);
  }
  const box = await row.boundingBox();
  await page.mouse.move(box.x + 40, box.y + box.height / 2, { steps: 3 });
  await page.mouse.click(box.x + 42, box.y + box.height / 2);
}

async function runCommand(title) {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>slipcheck: ${title}`);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
}

try {
  const payload = JSON.stringify([["openFile", `vscode-remote://127.0.0.1:${port}${folder}/paper.tex`]]);
  await page.goto(`http://127.0.0.1:${port}/?${new URLSearchParams({ folder, payload })}`);
  await status("3 ✗");
  await page.keyboard.press("Control+b");
  await page.locator(".codelens-decoration", { hasText: "steps verified · Localize" }).first().waitFor();
  await page.locator(".view-line", { hasText: "✓" }).first().waitFor();

  const hover = page.locator(".monaco-hover:visible", { hasText: "refuted" });
  do {
    await page.mouse.move(900, 150);
    await hover.waitFor({ state: "hidden" });
    await page.mouse.move(...(await slip()), { steps: 3 });
    await hover.waitFor();
  } while ((await hover.innerText()).includes("hover again"));
  assert.match(await hover.innerText(), /2ab/);
  await page.screenshot({ path: screenshot });

  await runAction("Localize faulty steps");
  await toast("line 19");
  await runAction("Replace");
  await status("2 ✗");
  await page.locator(".view-line", { hasText: /a\^2\s\+\s2ab\s\+\sb\^2/ }).waitFor();

  await runCommand("Restart Server");
  await page.locator(".statusbar-item", { hasText: "✗" }).waitFor({ state: "hidden" });
  await status("2 ✗");
  await runCommand("Localize Faulty Steps");
  await toast("no fault found");

  await runCommand("Open Report");
  await page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("2 refuted").first().waitFor();
  assert.equal(await page.locator(".notification-toast .codicon-error").count(), 0);
} catch (error) {
  await page.screenshot({ path: `${screenshot}.failed.png` });
  throw error;
} finally {
  await browser.close();
}
