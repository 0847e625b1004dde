/** The documents that are checked. */

import * as vscode from "vscode";

const LANGUAGES = ["latex", "tex", "markdown", "quarto", "rmd", "restructuredtext", "rsweave"];
const NOTEBOOK = "jupyter-notebook";
// Without an extension for their language, VS Code opens these as plain text.
const SUFFIXES = "**/*.{qmd,rmd,Rmd,rnw,Rnw,snw,Snw,latex}";
const FILES = [
  ...LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { scheme: "file", pattern: SUFFIXES },
];

export const SELECTOR = [...FILES, { notebook: NOTEBOOK, language: "markdown" }];

export function isChecked(document: vscode.TextDocument): boolean {
  return vscode.languages.match([...FILES, { notebookType: NOTEBOOK }], document) > 0;
}

/** The file or notebook that the user is in, or else one in view, as when the report has the focus. */
export function currentUri(): vscode.Uri | undefined {
  const { activeTextEditor, activeNotebookEditor, visibleTextEditors, visibleNotebookEditors } = vscode.window;
  const file = (editor?: vscode.TextEditor) =>
    editor && vscode.languages.match(FILES, editor.document) ? editor.document.uri : undefined;
  const notebook = (editor?: vscode.NotebookEditor) =>
    editor?.notebook.notebookType === NOTEBOOK ? editor.notebook.uri : undefined;
  const inView = activeTextEditor ? [] : [...visibleTextEditors.map(file), ...visibleNotebookEditors.map(notebook)];
  return [file(activeTextEditor), notebook(activeNotebookEditor), ...inView].find(Boolean);
}
