/** The status bar: the count of verdicts, or the lasting sign that nothing is being checked. */

import * as vscode from "vscode";
import { currentUri } from "./documents";

export interface Status {
  uri: string;
  checking: boolean;
  verified: number;
  refuted: number;
  inconclusive: number;
  given: number;
}

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("slipcheck.status", vscode.StatusBarAlignment.Right);
  private readonly known = new Map<string, Status>();
  private trouble = "";
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(this.draw.bind(this)),
    vscode.window.onDidChangeActiveNotebookEditor(this.draw.bind(this)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => this.known.delete(uri.toString())),
    vscode.workspace.onDidCloseNotebookDocument(({ uri }) => this.known.delete(uri.toString())),
  ];

  constructor() {
    this.item.name = "slipcheck";
  }

  update(status: Status): void {
    this.known.set(status.uri, status);
    this.draw();
  }

  /** An empty cause ends it. */
  showTrouble(cause: string): void {
    this.trouble = cause;
    this.draw();
  }

  clear(): void {
    this.known.clear();
    this.draw();
  }

  dispose(): void {
    vscode.Disposable.from(this.item, ...this.listeners).dispose();
  }

  private draw(): void {
    const status = this.known.get(currentUri()?.toString() ?? "");
    this.item.backgroundColor = this.trouble ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    this.item.command = this.trouble ? "slipcheck.explainTrouble" : "slipcheck.reviewProject";
    if (this.trouble) {
      this.item.text = "$(warning) slipcheck is off";
      this.item.tooltip = `Nothing is being checked: ${this.trouble}.`;
    } else if (status && status.verified + status.refuted + status.inconclusive + status.given > 0) {
      const { verified, refuted, inconclusive, given, checking } = status;
      this.item.text = `${checking ? "$(sync~spin) " : ""}slipcheck: ${refuted} ✗  ${verified} ✓  ${inconclusive} ?`;
      this.item.tooltip = `${refuted} refuted, ${verified} verified, ${inconclusive} inconclusive, ${given} given`;
    } else {
      this.item.hide();
      return;
    }
    this.item.show();
  }
}
