/** The HTML report of the current document, in one tab beside it. */

import * as vscode from "vscode";
import { currentUri } from "./documents";
import type { Server } from "./server";

const TITLE = "slipcheck report";

export class Report implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private shown: vscode.Uri | undefined;

  constructor(private readonly server: Server) {}

  /** The server makes it, since only that has the unsaved text of every file. */
  async open(): Promise<void> {
    const uri = currentUri() ?? (this.panel && this.shown);
    if (uri === undefined) {
      void vscode.window.showInformationMessage("slipcheck: open a document with mathematics first.");
      return;
    }
    const page = await this.server.run<string>("slipcheck.report", uri.toString());
    if (page === undefined) {
      return;
    }
    if (this.panel === undefined) {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      const powers = { enableScripts: false, enableFindWidget: true, localResourceRoots: [] };
      this.panel = vscode.window.createWebviewPanel("slipcheck.report", TITLE, place, powers);
      this.panel.onDidDispose(() => (this.panel = undefined));
    }
    this.shown = uri;
    this.panel.webview.html = page;
    this.panel.reveal(undefined, true);
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
