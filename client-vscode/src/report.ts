/** The HTML report of the active document, beside it. */

import { spawn } from "node:child_process";
import { basename, dirname, join } from "node:path";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";
import { findProgram, mayRun } from "./program";

export async function openReport(document: vscode.TextDocument): Promise<void> {
  const program = findProgram();
  if (program === undefined) {
    return;
  }
  const title = `slipcheck: ${basename(document.fileName)}`;
  const page = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (_, cancellation) => render(program, document, cancellation),
  );
  if (page) {
    const powers = { enableScripts: false, localResourceRoots: [] };
    vscode.window.createWebviewPanel("slipcheck.report", title, vscode.ViewColumn.Beside, powers).webview.html = page;
  }
}

/** The text goes through standard input, so that the report shows unsaved changes. */
async function render(
  program: string,
  document: vscode.TextDocument,
  cancellation: vscode.CancellationToken,
): Promise<string> {
  const saved = document.isUntitled ? join(tmpdir(), "slipcheck-unsaved", "text.tex") : document.fileName;
  // The program tells Markdown by its suffix, and the editor knows more suffixes than it does.
  const name = document.languageId === "markdown" && !/\.md$/i.test(saved) ? `${saved}.md` : saved;
  const folder = vscode.workspace.getWorkspaceFolder(document.uri)?.uri.fsPath;
  const flags = ["--format=html", `--stdin-filename=${name}`, ...(mayRun() ? ["--allow-run"] : [])];
  const child = spawn(program, ["check", ...flags, "-"], {
    cwd: folder ?? (document.isUntitled ? tmpdir() : dirname(name)),
  });
  let failure = "";
  child.on("error", (error) => (failure = error.message));
  // A program that ends early closes its input, and says why on standard error.
  child.stdin.on("error", () => undefined).end(document.getText());
  cancellation.onCancellationRequested(() => child.kill("SIGINT"));
  const [page, errors] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (cancellation.isCancellationRequested) {
    return "";
  }
  if (!page) {
    void vscode.window.showErrorMessage(`The report could not be made. ${errors || failure}`);
  }
  return page;
}
