/** A view of the findings of the whole workspace, and then its suspects. It follows edits while it is in sight. */

import * as vscode from "vscode";
import type * as protocol from "vscode-languageclient";
import type { Server } from "./server";

const VIEW = "slipcheck.reviewView";
const GROUPS = {
  finding: { title: "Findings", icon: "error", colour: "problemsErrorIcon.foreground" },
  suspect: { title: "Suspects", icon: "question", colour: "problemsInfoIcon.foreground" },
  problem: { title: "Problems", icon: "warning", colour: "problemsWarningIcon.foreground" },
};
// Each refresh reads the workspace again, so a large one is refreshed less often.
const PAUSE_MILLISECONDS = 700;
const LONGEST_PAUSE_MILLISECONDS = 10_000;

export interface Entry {
  kind: keyof typeof GROUPS;
  uri: string;
  cell?: number;
  range: protocol.Range;
  message: string;
  reasons: string[];
  formula?: string;
  confidence?: number | null;
  fix?: { title: string; edit: protocol.TextEdit };
  dismiss?: protocol.Command;
}

export class Row extends vscode.TreeItem {
  children: Row[] = [];
  entry?: Entry;
}

export class Review implements vscode.TreeDataProvider<Row>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, { treeDataProvider: this });
  private readonly listeners: vscode.Disposable[];
  private groups: Row[] = [];
  private isFollowing = false;
  private turn = Promise.resolve(true);
  private timer: NodeJS.Timeout | undefined;
  private pause = PAUSE_MILLISECONDS;

  constructor(private readonly server: Server) {
    this.listeners = [server.onDidCheck(this.follow.bind(this)), this.view.onDidChangeVisibility(this.follow.bind(this))];
  }

  getChildren(row?: Row): Row[] {
    return row ? row.children : this.groups;
  }

  getTreeItem(row: Row): Row {
    return row;
  }

  async show(): Promise<void> {
    await this.server.start();
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    await this.refresh();
  }

  async jump(entry: Entry, preserveFocus = true): Promise<vscode.TextDocument | undefined> {
    const [uri, selection] = [vscode.Uri.parse(entry.uri), asRange(entry.range)];
    if (entry.cell === undefined) {
      return (await vscode.window.showTextDocument(uri, { selection, preserveFocus })).document;
    }
    const { notebook } = await vscode.window.showNotebookDocument(await vscode.workspace.openNotebookDocument(uri));
    // A cell of Markdown shows its source only when it is opened as text.
    const { document } = notebook.cellAt(entry.cell - 1);
    await vscode.commands.executeCommand("vscode.open", document.uri, { selection });
    return document;
  }

  async fix(row: Row): Promise<void> {
    const entry = await this.current(row);
    const document = entry?.fix && (await this.jump(entry, false));
    if (entry?.fix && document) {
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, asRange(entry.fix.edit.range), entry.fix.edit.newText);
      await vscode.workspace.applyEdit(edit);
    }
  }

  async dismiss(row: Row): Promise<void> {
    const command = (await this.current(row))?.dismiss;
    if (command) {
      await this.server.run(command.command, ...((command.arguments ?? []) as unknown[]));
      await this.refresh();
    }
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.view, this.changed, ...this.listeners).dispose();
  }

  /** The text may have moved since the row was drawn. */
  private async current(row: Row): Promise<Entry | undefined> {
    if (!(await this.refresh())) {
      return undefined;
    }
    const entry = this.groups.flatMap((group) => group.children).find((other) => other.id === row.id)?.entry;
    if (entry === undefined) {
      void vscode.window.showInformationMessage("slipcheck: that step has changed.");
    }
    return entry;
  }

  private follow(): void {
    clearTimeout(this.timer);
    if (this.isFollowing && this.view.visible) {
      this.timer = setTimeout(() => void (this.server.isRunning && this.refresh()), this.pause);
    }
  }

  /** Whether it succeeded. */
  private refresh(): Promise<boolean> {
    clearTimeout(this.timer);
    return (this.turn = this.turn.then(async () => {
      const started = Date.now();
      let failure = "";
      const review = await vscode.window.withProgress({ location: { viewId: VIEW } }, () =>
        this.server.run<{ summary: string; entries: Entry[] }>("slipcheck.review").catch((error: unknown) => {
          failure = `The review failed: ${String(error)}`;
          return undefined;
        }),
      );
      this.pause = Math.min(PAUSE_MILLISECONDS + 2 * (Date.now() - started), LONGEST_PAUSE_MILLISECONDS);
      // One that was cancelled must not start again by itself.
      this.isFollowing = review !== undefined;
      this.groups = review ? grouped(review.entries) : [];
      this.view.message = review?.summary ?? failure;
      this.changed.fire(undefined);
      return this.isFollowing;
    }));
  }
}

function grouped(entries: Entry[]): Row[] {
  const rows = entries.map(entryRow);
  // A row keeps its identity when its text moves. Copies of one formula are told apart by their order in the file.
  const copies = new Map<string, number>();
  for (const row of [...rows].sort((one, other) => byPlace(one.entry, other.entry))) {
    const key = JSON.stringify([row.entry?.uri, row.entry?.formula, row.entry?.message]);
    copies.set(key, (copies.get(key) ?? 0) + 1);
    row.id = `${key} ${copies.get(key) ?? 0}`;
  }
  return Object.entries(GROUPS).flatMap(([kind, { title }]) => {
    const group = new Row(title, vscode.TreeItemCollapsibleState.Expanded);
    group.children = rows.filter((row) => row.entry?.kind === kind);
    group.id = kind;
    group.description = String(group.children.length);
    return group.children.length > 0 ? [group] : [];
  });
}

function byPlace(one?: Entry, other?: Entry): number {
  return one && other ? (one.cell ?? 0) - (other.cell ?? 0) || asRange(one.range).start.compareTo(asRange(other.range).start) : 0;
}

function entryRow(entry: Entry): Row {
  const { icon, colour } = GROUPS[entry.kind];
  const file = vscode.workspace.asRelativePath(vscode.Uri.parse(entry.uri));
  const place = `${file}${entry.cell ? `, cell ${entry.cell}, line ` : ":"}${entry.range.start.line + 1}`;
  const chance = entry.confidence ? `${Math.min(Math.round(entry.confidence * 100), 99)}%` : "";
  const row = new Row(`${place} · ${withoutTicks(entry.message)}`);
  row.entry = entry;
  row.description = chance;
  row.iconPath = new vscode.ThemeIcon(icon, new vscode.ThemeColor(colour));
  row.tooltip = [entry.formula, entry.message, chance && `the chance of a real slip is about ${chance}`].filter(Boolean).join("\n");
  row.contextValue = [entry.fix && "fix", entry.dismiss && "dismiss"].filter(Boolean).join(" ");
  row.command = { title: "Go to the step", command: "slipcheck.goToEntry", arguments: [entry] };
  row.children = entry.reasons.map((reason) => new Row(withoutTicks(reason)));
  if (entry.fix) {
    const fix = new Row(withoutTicks(entry.fix.title));
    fix.iconPath = new vscode.ThemeIcon("wrench");
    fix.command = { title: entry.fix.title, command: "slipcheck.applyFix", arguments: [row] };
    row.children.push(fix);
  }
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  row.collapsibleState = row.children.length > 0 ? Collapsed : None;
  return row;
}

/** A row is plain text. */
function withoutTicks(message: string): string {
  return message.replace(/`([^`]*)`/g, "‘$1’");
}

function asRange({ start, end }: protocol.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}
