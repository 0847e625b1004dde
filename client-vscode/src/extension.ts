/** Starts one language server for the window. The client itself registers the server's commands. */

import * as vscode from "vscode";
import { LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { findProgram, mayRun, settings } from "./program";
import { openReport } from "./report";
import { type Status, StatusBar } from "./status";

const SELECTOR = ["latex", "tex", "markdown"].flatMap((language) =>
  ["file", "untitled"].map((scheme) => ({ language, scheme })),
);
const LIVE_SETTINGS = ["checkOn", "inlayHints", "codeLens", "severity", "verifier"];
const STATUS_FEATURE: StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { slipcheckStatus: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

let client: LanguageClient | undefined;
// Restarts take turns, because two clients at once would both register the server's commands.
let restarts = Promise.resolve();

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const status = new StatusBar();
  const output = vscode.window.createOutputChannel("slipcheck", { log: true });
  const restart = () => (restarts = restarts.then(() => replaceClient(status, output)));
  context.subscriptions.push(
    status,
    output,
    vscode.commands.registerCommand("slipcheck.restart", restart),
    vscode.commands.registerCommand("slipcheck.localizeAtCursor", () => inEditor((editor) => localize(editor, "localize"))),
    vscode.commands.registerCommand("slipcheck.upstreamAtCursor", () => inEditor((editor) => localize(editor, "upstream"))),
    vscode.commands.registerCommand("slipcheck.openReport", () => inEditor((editor) => openReport(editor.document))),
    vscode.workspace.onDidGrantWorkspaceTrust(() => mayRun() && restart()),
    vscode.workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("slipcheck.path") || change.affectsConfiguration("slipcheck.allowRun")) {
        await restart();
      } else if (change.affectsConfiguration("slipcheck") && client?.isRunning()) {
        await client.sendNotification("workspace/didChangeConfiguration", { settings: { slipcheck: liveSettings() } });
      }
    }),
  );
  await restart();
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  // A server that has crashed cannot be stopped, and need not be.
  await running?.dispose().catch(() => undefined);
}

async function replaceClient(status: StatusBar, outputChannel: vscode.LogOutputChannel): Promise<void> {
  await deactivate();
  status.clear();
  const command = findProgram();
  if (command === undefined) {
    return;
  }
  client = new LanguageClient(
    "slipcheck",
    { command, args: ["server"] },
    {
      documentSelector: SELECTOR,
      initializationOptions: () => ({ ...liveSettings(), allowRun: mayRun() }),
      outputChannel,
    },
  );
  client.registerFeature(STATUS_FEATURE);
  client.onNotification("slipcheck/status", (update: Status) => {
    status.update(update);
  });
  // The client shows the cause of a failed start itself.
  await client.start().catch(() => undefined);
}

function liveSettings(): Record<string, unknown> {
  return Object.fromEntries(LIVE_SETTINGS.map((key) => [key, settings().get(key)]));
}

async function inEditor(action: (editor: vscode.TextEditor) => Promise<void>): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (editor && vscode.languages.match(SELECTOR, editor.document)) {
    await action(editor);
  } else {
    void vscode.window.showInformationMessage("slipcheck: open a LaTeX or Markdown file first.");
  }
}

async function localize({ document, selection }: vscode.TextEditor, command: "localize" | "upstream"): Promise<void> {
  // The command may be what activated the extension, or may follow a restart closely.
  await restarts;
  if (!client?.isRunning()) {
    void vscode.window.showErrorMessage('slipcheck: the server is not running. Try "slipcheck: Restart Server".');
    return;
  }
  const first = selection.start.line + 1;
  // A selection of whole lines ends at the start of the next one.
  const last = Math.max(first, selection.end.line + (selection.end.character > 0 ? 1 : 0));
  await vscode.commands.executeCommand(`slipcheck.${command}`, document.uri.toString(), first, last);
}
