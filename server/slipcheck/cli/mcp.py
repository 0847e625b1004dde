"""`slipcheck mcp`."""

import argparse

from slipcheck.cli.main import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It has none: a client starts it and speaks to it over the standard streams."""


def run(options: argparse.Namespace) -> int:
    try:
        import mcp.server.mcpserver  # noqa: F401
    except ImportError:
        raise UsageError(
            "`slipcheck mcp` needs version 2 of the `mcp` package; "
            "install the extra `slipcheck[mcp]` from a clone, as in `pipx install --force '.[mcp]'`"
        ) from None
    from slipcheck.cli.mcp_tools import make_server

    make_server().run("stdio")
    return 0
