/** The one language server of a window: starting it, and saying once why it is not running. */

import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, type StaticFeature } from "vscode-languageclient/node";
import { SELECTOR } from "./documents";
import type { Installation } from "./install";
import { chosenPath, findProgram, mayRun, openPathSetting, settings, Trouble } from "./program";
import type { Status, StatusBar } from "./status";

const LIVE_SETTINGS = ["checkOn", "inlayHints", "codeLens", "suspects", "severity", "verifier"];
const FEATURE: StaticFeature = {
  fillClientCapabilities: (capabilities) =>
    (capabilities.experimental = { slipcheckStatus: true, slipcheckHoverShowsDiagnostics: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};
const MOST_CRASHES = 3;
const CRASH_MEMORY_MILLISECONDS = 180_000;
const INSTALL = "Install";
const OFFER = "Install sets it up with your Python, and downloads its dependencies from PyPI.";

/** The library would show a message for each thing that a failed start breaks. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server {
  private client: LanguageClient | undefined;
  private trouble = "";
  private crashes: number[] = [];
  // Starts take turns, because two clients at once would both register the server's commands.
  private turn: Promise<void> | undefined;
  private isInstalling = false;
  private readonly checked = new vscode.EventEmitter<void>();
  /** An open file has been checked in full. */
  readonly onDidCheck = this.checked.event;

  constructor(
    private readonly installation: Installation,
    private readonly status: StatusBar,
    private readonly output: vscode.LogOutputChannel,
  ) {}

  /** The first start, unless that has been made. */
  async start(): Promise<void> {
    await (this.turn ?? this.restart());
  }

  /** A setting that is still being typed must not raise a message for each of its stages. */
  async settingsChanged(change: vscode.ConfigurationChangeEvent): Promise<void> {
    if (this.turn && ["path", "allowRun"].some((key) => change.affectsConfiguration(`slipcheck.${key}`))) {
      await this.inTurn(
        () => this.launch(),
        (wasOn) => wasOn && this.offer("slipcheck is off until slipcheck.path names a slipcheck program that works."),
      );
    } else if (change.affectsConfiguration("slipcheck") && this.client?.isRunning()) {
      await this.client.sendNotification("workspace/didChangeConfiguration", { settings: { slipcheck: liveSettings() } });
    }
  }

  async trustGranted(): Promise<void> {
    if (this.turn && mayRun()) {
      await this.restart();
    }
  }

  restart(): Promise<void> {
    return this.inTurn(() => this.launch());
  }

  async install(): Promise<void> {
    if (this.isInstalling) {
      return;
    }
    this.isInstalling = true;
    const options = { location: vscode.ProgressLocation.Notification, title: "Installing slipcheck", cancellable: true };
    await this.inTurn(async () => {
      try {
        await vscode.window.withProgress(options, (progress, token) => this.installation.install(progress, token));
      } catch (error) {
        // A failed update leaves the program that there was.
        await this.launch().catch(() => {
          throw error;
        });
        void vscode.window.showWarningMessage(`slipcheck was not updated: ${plain(causeOf(error))}.`);
        return;
      }
      await this.launch();
      const unused = chosenPath() ? " It is not used while slipcheck.path names another." : "";
      void vscode.window.showInformationMessage(`slipcheck is installed.${unused}`);
    });
    this.isInstalling = false;
  }

  /** The result of one of the server's commands. If it cannot be run, the user is told why. */
  async run<Result>(command: string, ...args: unknown[]): Promise<Result | undefined> {
    await this.start();
    if (!this.client?.isRunning()) {
      void this.explain();
    } else if (!this.client.initializeResult?.capabilities.executeCommandProvider?.commands.includes(command)) {
      void this.offer("This needs a newer slipcheck program than the one that is running.");
    } else {
      return (await vscode.commands.executeCommand<Result | null>(command, ...args)) ?? undefined;
    }
    return undefined;
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  async explain(): Promise<void> {
    await this.offer(`slipcheck is off: ${plain(this.trouble || "its server has stopped")}.`);
  }

  async stop(): Promise<void> {
    const running = this.client;
    this.client = undefined;
    // A server that has crashed cannot be stopped, and need not be.
    await running?.dispose().catch(() => undefined);
  }

  private async offer(message: string): Promise<void> {
    const canInstall = !chosenPath();
    const choices = [...(canInstall ? [INSTALL] : []), "Open Settings", "Show Output"];
    const choice = await vscode.window.showWarningMessage(canInstall ? `${message} ${OFFER}` : message, ...choices);
    if (choice === INSTALL) {
      await this.install();
    } else if (choice === "Open Settings") {
      await openPathSetting();
    } else if (choice) {
      this.output.show(true);
    }
  }

  /** Stops the server, and does something that is meant to end with it running. */
  private inTurn(work: () => Promise<void>, complain: (wasOn: boolean) => unknown = () => this.explain()): Promise<void> {
    return (this.turn = (this.turn ?? Promise.resolve()).then(async () => {
      await vscode.commands.executeCommand("setContext", "slipcheck.wanted", true);
      await this.stop();
      this.status.clear();
      try {
        await work();
        this.trouble = "";
      } catch (error) {
        await this.stop();
        const wasOn = !this.trouble;
        this.trouble = causeOf(error);
        this.output.error(`slipcheck is off: ${this.trouble}`);
        complain(wasOn);
      }
      this.status.showTrouble(this.trouble);
    }));
  }

  private async launch(): Promise<void> {
    const command = await findProgram(this.installation.program);
    this.output.info(`starting ${command}`);
    let hasStarted = false;
    const client = (this.client = new QuietClient(
      "slipcheck",
      { command, args: ["server"] },
      {
        documentSelector: SELECTOR,
        initializationOptions: () => ({ ...liveSettings(), allowRun: mayRun() }),
        initializationFailedHandler: () => false,
        outputChannel: this.output,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            if (hasStarted && this.client === client) {
              this.crashed();
            }
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    ));
    client.registerFeature(FEATURE);
    client.onNotification("slipcheck/status", (update: Status) => {
      this.status.update(update);
      if (!update.checking) {
        this.checked.fire();
      }
    });
    await client.start().catch(() => {
      throw new Trouble(`${command} did not start as a server`);
    });
    hasStarted = true;
    if (!chosenPath() && this.installation.isOutdated && !this.isInstalling) {
      void this.offer("The extension comes with a newer slipcheck program than the one that it installed.");
    }
  }

  private crashed(): void {
    this.crashes = [...this.crashes.filter((time) => time > Date.now() - CRASH_MEMORY_MILLISECONDS), Date.now()];
    const giveUp = () => Promise.reject(new Trouble("its server keeps stopping"));
    void (this.crashes.length > MOST_CRASHES ? this.inTurn(giveUp) : this.restart());
  }
}

function liveSettings(): Record<string, unknown> {
  // An older program would complain of a setting that it lacks, so one that is off is left out.
  const keys = LIVE_SETTINGS.filter((key) => key !== "suspects" || settings().get(key) === true);
  return Object.fromEntries(keys.map((key) => [key, settings().get(key)]));
}

function causeOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** VS Code makes links of `[text](target)` in a message. */
function plain(text: string): string {
  return text.replaceAll("](", "] (");
}
