/** Wires the parts together. The client library itself registers the server's commands. */

import * as vscode from "vscode";
import { isChecked } from "./documents";
import { Installation } from "./install";
import { Report } from "./report";
import { type Entry, Review, type Row } from "./review";
import { Server } from "./server";
import { StatusBar } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const status = new StatusBar();
  const output = vscode.window.createOutputChannel("slipcheck", { log: true });
  const server = (running = new Server(new Installation(context, output), status, output));
  const [review, report] = [new Review(server), new Report(server)];
  const commands = {
    restart: () => server.restart(),
    install: () => server.install(),
    explainTrouble: () => server.explain(),
    localizeAtCursor: () => localize(server, "slipcheck.localize"),
    upstreamAtCursor: () => localize(server, "slipcheck.upstream"),
    openReport: () => report.open(),
    reviewProject: () => review.show(),
    goToEntry: (entry: Entry) => review.jump(entry),
    applyFix: (row: Row) => review.fix(row),
    notASlip: (row: Row) => review.dismiss(row),
  };
  // Any plain text activates the extension, since it may be Quarto or the like. Only what is checked starts the server.
  const startFor = (document: vscode.TextDocument) => void (isChecked(document) && server.start());
  context.subscriptions.push(
    status,
    output,
    review,
    report,
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`slipcheck.${name}`, run)),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.trustGranted()),
    vscode.workspace.onDidChangeConfiguration((change) => server.settingsChanged(change)),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

async function localize(server: Server, command: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isChecked(editor.document)) {
    void vscode.window.showInformationMessage("slipcheck: put the cursor in a formula first.");
    return;
  }
  const { document, selection } = editor;
  const first = selection.start.line + 1;
  // A selection of whole lines ends at the start of the next one.
  const last = Math.max(first, selection.end.line + (selection.end.character > 0 ? 1 : 0));
  await server.run(command, document.uri.toString(), first, last);
}
