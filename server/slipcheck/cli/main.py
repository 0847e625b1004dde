"""The command line. Each command is a module with `add_arguments` and `run`, imported only when it is used."""

import argparse
import importlib
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn

from slipcheck.version import __version__

COMMANDS = {
    "check": "check the equations in files or folders",
    "localize": "find the faulty steps of one derivation by pooled queries",
    "pool": "measure pooling designs and outside verifiers",
    "oracle": "print the blind problem that an oracle would be sent",
    "replay": "recompute the verdicts in a certificate",
    "explain": "describe a rule",
    "server": "run the language server",
    "mcp": "serve the checks as Model Context Protocol tools",
}
CANNOT_RUN = 2


class UsageError(Exception):
    """The command cannot run. The message names the cause."""


class Parser(argparse.ArgumentParser):
    """Options cannot be abbreviated: a later option would break the abbreviation, and `--allow` would run programs."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)


def main(arguments: list[str] | None = None) -> NoReturn:
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = Parser(prog="slipcheck", description="A spell-checker for derivations.")
    parser.add_argument("--version", action="version", version=f"slipcheck {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:
            _start_early(name)
            module = importlib.import_module(f"slipcheck.cli.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    if not arguments:
        parser.exit(CANNOT_RUN, parser.format_help())
    if arguments[0] not in COMMANDS and os.path.lexists(arguments[0]):
        parser.error(f"`{arguments[0]}` is not a command; did you mean `slipcheck check {arguments[0]}`?")
    options = parser.parse_args(arguments)
    with suppress(AttributeError):
        # Windows would write a file or a pipe in its code page. A terminal keeps the encoding that it has.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    sys.exit(_run(options))


def _start_early(command: str) -> None:
    if command == "check":
        from slipcheck.engine.workers import give_head_start

        # If no worker can be started, the pool will say why.
        with suppress(OSError):
            give_head_start("slipcheck.engine.passage")


def _run(options: argparse.Namespace) -> int:
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CANNOT_RUN
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("SLIPCHECK_DEBUG"):
            raise
        from slipcheck.report.wording import printable

        cause = str(error) if isinstance(error, UsageError | OSError) else f"internal error: {error!r}"
        # It may quote a document, its settings or the name of a file.
        print(f"slipcheck: {printable(cause)}", file=sys.stderr)
        return CANNOT_RUN
    return status
