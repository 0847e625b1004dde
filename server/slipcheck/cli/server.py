"""`slipcheck server`."""

import argparse
import os


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="speak over standard input and output (the default)")


def run(options: argparse.Namespace) -> int:
    # The protocol gets streams of its own, so that no stray `print` and no child process can reach the editor.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    from slipcheck.lsp.server import serve

    serve(requests, replies)
