"""`slipcheck explain`."""

import argparse
import difflib
import sys

from slipcheck.cli.main import UsageError
from slipcheck.report.rule_pages import rule_list, rule_page
from slipcheck.rules import RULES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="such as false-step (default: list the rules)")


def run(options: argparse.Namespace) -> int:
    if options.rule is not None and options.rule not in RULES:
        nearest = difflib.get_close_matches(options.rule.lower(), RULES, 1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"choose from {', '.join(RULES)}"
        raise UsageError(f"unknown rule `{options.rule}`; {hint}")
    sys.stdout.write(rule_page(RULES[options.rule]) if options.rule else rule_list())
    return 0
