/** Finding the `slipcheck` program, and what it may do. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import * as vscode from "vscode";

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("slipcheck");
}

/** `allowRun` has machine scope, so no workspace file can set it. */
export function mayRun(): boolean {
  return vscode.workspace.isTrusted && settings().get("allowRun") === true;
}

/** The program's absolute path. If there is none, the user is told how to get one. */
export function findProgram(): string | undefined {
  const chosen = settings()
    .get("path", "")
    .trim()
    .replace(/^~(?=[/\\])/, homedir());
  const found = candidates(chosen || "slipcheck").find(isProgram);
  if (found === undefined) {
    void explainMissing(chosen);
  }
  return found;
}

function candidates(name: string): string[] {
  // A relative entry of PATH would find a program in whatever project is open.
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  // pipx and uv install here, and a desktop session often leaves it off PATH.
  folders.push(join(homedir(), ".local", "bin"));
  const paths = isAbsolute(name) ? [name] : folders.map((folder) => join(folder, name));
  return process.platform === "win32" ? paths.flatMap((path) => [`${path}.exe`, path]) : paths;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

async function explainMissing(chosen: string): Promise<void> {
  const cause = chosen ? `slipcheck.path is "${chosen}", which is no program.` : "slipcheck is not on PATH.";
  const remedy = 'Run "pipx install ." in a clone of the project and restart the server, or set slipcheck.path.';
  const choice = await vscode.window.showErrorMessage(`${cause} ${remedy}`, "Open Settings", "Restart Server");
  if (choice === "Open Settings") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "slipcheck.path");
  } else if (choice === "Restart Server") {
    await vscode.commands.executeCommand("slipcheck.restart");
  }
}
