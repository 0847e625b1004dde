// node drive_vscode.mjs SCENARIO CHROMIUM PORT FOLDER LOGS SCRATCH [PICTURES]
// Uses the extension in a running code-server as an author would. PICTURES gets each screen in a light and a dark theme.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const { chromium } = createRequire(new URL("../../client-vscode/", import.meta.url))("playwright-core");
const [scenario, executablePath, port, folder, logs, scratch, pictures] = process.argv.slice(2);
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
const row = (text) => page.locator(".part.panel .monaco-list-row", { hasText: text }).first();
const activeTab = (name, options) => page.locator(".tab.active", { hasText: name }).waitFor(options);
const editorLine = (text) => page.locator(".view-line", { hasText: text }).first();

function timesLogged(text) {
  const names = readdirSync(logs, { recursive: true }).filter((name) => name.endsWith("slipcheck.log"));
  return names.map((name) => readFileSync(join(logs, name), "utf8")).join("").split(text).length - 1;
}

// The process of the program that this run installed under its scratch folder.
function installedServer() {
  const isServer = (id) => {
    const words = existsSync(`/proc/${id}/cmdline`) ? readFileSync(`/proc/${id}/cmdline`, "utf8").split("\0") : [];
    return words.some((word, at) => word.startsWith(`${scratch}/`) && word.endsWith("/slipcheck") && words[at + 1] === "server");
  };
  const id = readdirSync("/proc").find((name) => /^\d+$/.test(name) && isServer(name));
  assert(id, "the installed server is not running");
  return Number(id);
}

async function until(what, condition, { timeout } = { timeout: PATIENCE }) {
  for (const deadline = Date.now() + timeout; !(await condition()); await page.waitForTimeout(100)) {
    assert(Date.now() < deadline, `timed out waiting for ${what}`);
  }
}

// The system gets the opposite one, which nothing may follow.
async function chooseTheme(colorScheme) {
  const themed = page.locator(`.monaco-workbench.${colorScheme === "dark" ? "vs-dark" : "vs"}`);
  await page.emulateMedia({ colorScheme: colorScheme === "dark" ? "light" : "dark" });
  await persist(async () => {
    if (!(await themed.isVisible())) await runCommand("Toggle between Light/Dark Themes", "Preferences");
    await themed.waitFor(BRIEFLY);
  });
}

async function picture(name, arrange = () => undefined) {
  for (const colorScheme of pictures ? ["dark", "light"] : []) {
    await chooseTheme(colorScheme);
    await page.waitForTimeout(1500);
    await arrange();
    await page.screenshot({ path: join(pictures, `${name}-${colorScheme}.png`) });
  }
}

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

async function runCommand(title, category = "slipcheck") {
  await page.keyboard.press("F1");
  await page.locator(".quick-input-box input").fill(`>${category}: ${title}`, BRIEFLY);
  await page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click(BRIEFLY);
}

const clearMessages = () => persist(() => runCommand("Clear All Notifications", "Notifications"));

async function open(name) {
  await persist(async () => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(join(folder, name), BRIEFLY);
    await page.locator(".quick-input-list .monaco-list-row", { hasText: name.split("/").pop() }).first().click(BRIEFLY);
    await activeTab(name.split("/").pop(), BRIEFLY);
  });
}

async function useRow(text, button) {
  await row(text).hover(BRIEFLY);
  await row(text).getByLabel(button).click(BRIEFLY);
}

async function firstRun() {
  const messages = page.locator(".notification-toast", { hasText: /slipcheck/i });
  const sign = page.locator(".statusbar-item", { hasText: "slipcheck is off" });
  await sign.waitFor();
  await toast(/not installed.*downloads its dependencies from PyPI/);
  assert.equal(await messages.count(), 1);
  await page.keyboard.press("Control+b");
  await picture("first-run");

  await persist(async () => {
    if (!(await messages.count())) await sign.click(BRIEFLY);
    await messages.getByRole("button", { name: "Open Settings" }).click(BRIEFLY);
  });
  const field = page.locator('.setting-item-contents[data-key="slipcheck.path"] input');
  const stages = [
    [join(scratch, "bro"), "which is no program"],
    ["/bin/sh", "is not the slipcheck program"],
    [join(scratch, "broken"), "did not start as a server"],
    ["", "its server is not installed"],
  ];
  for (const [typed, cause] of stages) {
    const before = timesLogged(cause);
    await field.fill(typed);
    await until(cause, () => timesLogged(cause) > before);
    assert.deepEqual(await messages.allInnerTexts(), []);
  }
  await persist(async () => {
    if (await field.isVisible()) await runCommand("Close Editor", "View");
    await page.locator(".settings-editor").waitFor({ state: "hidden", ...BRIEFLY });
  });

  assert.equal(timesLogged("pip install"), 0);
  await persist(async () => {
    await sign.click(BRIEFLY);
    await messages.getByRole("button", { name: "Install", exact: true }).click(BRIEFLY);
  });
  await toast("slipcheck is installed");
  await status("3 ✗");
  await clearMessages();
}

// The picture for the README.
async function overview() {
  await persist(() => runCommand("Review Project"));
  await row("two.tex").waitFor();
  await page.mouse.move(900, 150);
  for (let turn = 0; turn < 4; turn++) await page.mouse.wheel(0, 120);
  await picture("overview", () => persist(readHover));
  await persist(() => runCommand("Toggle Panel Visibility", "View"));
}

async function editing() {
  await page.locator(".codelens-decoration", { hasText: "steps verified · Localize" }).first().waitFor();
  await editorLine("✓").waitFor();

  const hover = await persist(readHover);
  assert.equal(hover.split("the two sides differ").length - 1, 1, hover);
  if (pictures) await overview();

  await persist(async () => {
    await runAction("Localize faulty steps");
    await toast("line 19", A_WHILE);
  });
  await persist(async () => {
    await runAction("Localize what this rests on");
    await toast("the result rests on", A_WHILE);
  });
  const mended = editorLine(/a\^2\s\+\s2ab\s\+\sb\^2/);
  await persist(async () => {
    if (!(await mended.isVisible())) await runAction(/Replace .ab. with .2ab./);
    await mended.waitFor(BRIEFLY);
  });
  await status("2 ✗");

  const starts = timesLogged("starting /");
  await persist(async () => {
    await runCommand("Restart Server");
    await until("the restart", () => timesLogged("starting /") > starts, A_WHILE);
  });
  await status("2 ✗");
  // A server that is killed is started again, with no message.
  const startsBeforeCrash = timesLogged("starting /");
  await persist(() => process.kill(installedServer(), "SIGKILL"));
  await until("the start after a crash", () => timesLogged("starting /") > startsBeforeCrash);
  await persist(async () => {
    await mended.click(BRIEFLY);
    await runCommand("Localize Faulty Steps");
    await toast("no fault found", A_WHILE);
  });
  await status("2 ✗");
  await clearMessages();
}

// The `k` of line 21, which line 14 introduces.
async function symbols() {
  const goToSymbol = async () => {
    await page.keyboard.press("F1");
    await page.locator(".quick-input-box input").fill(":21:8", BRIEFLY);
    await page.keyboard.press("Enter");
    await page.locator(".statusbar-item", { hasText: "Ln 21, Col 8" }).waitFor(BRIEFLY);
  };
  const link = page.locator(".monaco-hover:visible a", { hasText: "line 14" });
  const showHover = async () => {
    await goToSymbol();
    await page.keyboard.press("Control+k");
    await page.keyboard.press("Control+i");
    await link.waitFor(BRIEFLY);
  };
  const arrived = () => page.locator(".statusbar-item", { hasText: "Ln 14," }).waitFor(BRIEFLY);
  await picture("symbol", () => persist(showHover));
  await persist(async () => {
    await showHover();
    await link.click(BRIEFLY);
    await arrived();
  });
  await persist(async () => {
    await goToSymbol();
    await page.keyboard.press("F12");
    await arrived();
  });
}

async function review() {
  await persist(async () => {
    await runCommand("Review Project");
    await page.locator(".part.panel").waitFor(A_WHILE);
  });
  await page.locator(".part.panel", { hasText: "4 findings, 1 suspect" }).waitFor();
  await row("two.tex").waitFor();
  const groups = await page.locator('.part.panel .monaco-list-row[aria-level="1"]').allInnerTexts();
  assert.match(groups.join(), /Findings.*Suspects/s);

  await row("two.tex").click();
  await activeTab("two.tex");
  await row("two.tex").locator(".monaco-tl-twistie").click();
  await page.locator('.part.panel .monaco-list-row[aria-level="3"]').first().waitFor();
  await picture("review", () => row("two.tex").hover());
  await persist(() => useRow("two.tex", "Not a Slip"));
  await page.locator(".part.panel", { hasText: /4 findings, 0 suspects.*1 in the baseline/ }).waitFor();
  assert(existsSync(join(folder, "slipcheck.baseline.json")));
  await clearMessages();

  // Without an extension for Quarto, this is plain text.
  await row("page.qmd").click();
  await activeTab("page.qmd");
  await status("1 ✗");
  await persist(() => useRow("page.qmd", "Apply Fix"));
  await status("0 ✗");
  await row("page.qmd").waitFor({ state: "hidden" });
}

async function notebook() {
  // Escape closes the cell's editor, so each gesture starts by opening it.
  const inCell = async (gesture) => {
    await row("notes.ipynb, cell 3, line 2").click(BRIEFLY);
    await activeTab("notes.ipynb", A_WHILE);
    return gesture();
  };
  assert.match(await persist(() => inCell(readHover)), /2ab/);
  await status("1 ✗");
  await picture("notebook", () => persist(() => inCell(slip)));
  const mended = page.locator(".statusbar-item", { hasText: "0 ✗" });
  await persist(async () => {
    if (!(await mended.isVisible())) await inCell(() => runAction(/Replace .ab. with .2ab./));
    await mended.waitFor(A_WHILE);
  });
  await page.locator(".part.panel", { hasText: "2 findings" }).waitFor();
  await persist(() => runCommand("Toggle Panel Visibility", "View"));
}

// The slip is in one chapter, unsaved, and the report is asked for in the other.
async function report() {
  // The notebook has a frame too.
  const read = () => {
    const { document, getComputedStyle } = globalThis;
    const heading = document.querySelector("h1");
    return heading?.innerText === "slipcheck report" && { text: document.body.innerText, ink: getComputedStyle(heading).color };
  };
  const shown = async () => (await Promise.all(page.frames().map((frame) => frame.evaluate(read).catch(() => false)))).find(Boolean);
  const shows = (text) => async () => (await shown())?.text.includes(text);
  await open("thesis/two.tex");
  await persist(() => runCommand("Open Report"));
  await until("the first report", shows("0 refuted"));
  await open("thesis/one.tex");
  await editorLine("One").click();
  await page.keyboard.press("Control+End");
  await page.keyboard.insertText("\\[ y = (x+1)(x+2) = x^2 + 4x + 2 \\]");
  await status("1 ✗");
  await open("thesis/two.tex");
  await persist(() => runCommand("Open Report"));
  await until("the second report", shows("1 refuted"));
  assert.equal(await page.locator(".tab", { hasText: "slipcheck report" }).count(), 1);
  const red = async () => Number(/\d+/.exec((await shown())?.ink) ?? NaN);
  for (const colorScheme of ["dark", "light"]) {
    await chooseTheme(colorScheme);
    await until(`ink for a ${colorScheme} theme`, async () => (colorScheme === "dark" ? (await red()) > 128 : (await red()) < 128));
  }
  await picture("report");
}

async function trusted() {
  for (const part of [firstRun, editing, symbols, review, notebook, report]) {
    await part();
    console.log(`${part.name} passed after ${Math.round(process.uptime())} s`);
  }
}

async function untrusted() {
  await status("Restricted Mode");
  // The count spins until every check, that of the oracle too, has ended.
  await page.locator(".statusbar-item:not(:has(.codicon-sync))", { hasText: "3 ✗" }).waitFor();
}

try {
  const payload = JSON.stringify([["openFile", `vscode-remote://127.0.0.1:${port}${folder}/paper.tex`]]);
  await page.goto(`http://127.0.0.1:${port}/?${new URLSearchParams({ folder, payload })}`);
  await { trusted, untrusted }[scenario]();
  const errors = page.locator(".notification-toast:has(.codicon-error)", { hasText: /slipcheck/i });
  assert.deepEqual(await errors.allInnerTexts(), []);
} catch (error) {
  await page.screenshot({ path: join(scratch, "failed.png") });
  throw error;
} finally {
  await browser.close();
}
