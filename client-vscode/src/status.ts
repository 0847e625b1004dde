/** The count of verdicts in the status bar. */

import * as vscode from "vscode";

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
  private readonly listeners = [
    vscode.window.onDidChangeActiveTextEditor(() => {
      this.draw();
    }),
    vscode.workspace.onDidCloseTextDocument((document) => this.known.delete(document.uri.toString())),
  ];

  constructor() {
    this.item.name = "slipcheck";
    this.item.command = "slipcheck.openReport";
  }

  update(status: Status): void {
    this.known.set(status.uri, status);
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
    const status = this.known.get(vscode.window.activeTextEditor?.document.uri.toString() ?? "");
    if (!status || status.verified + status.refuted + status.inconclusive + status.given === 0) {
      this.item.hide();
      return;
    }
    const { verified, refuted, inconclusive, given, checking } = status;
    this.item.text = `${checking ? "$(sync~spin) " : ""}slipcheck: ${refuted} ✗  ${verified} ✓  ${inconclusive} ?`;
    this.item.tooltip = `${refuted} refuted, ${verified} verified, ${inconclusive} inconclusive, ${given} given`;
    this.item.show();
  }
}
