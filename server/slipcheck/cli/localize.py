"""`slipcheck localize`."""

import argparse
import json
import sys
from pathlib import Path

from slipcheck.cli.arguments import positive, read_place
from slipcheck.cli.main import UsageError
from slipcheck.engine.plan import plan_check
from slipcheck.engine.workers import JobError, Pool
from slipcheck.report.json_report import shown_path
from slipcheck.report.localization import render_localization
from slipcheck.services.localization.localize import localize
from slipcheck.services.localization.result import LocalizeError, localization_data
from slipcheck.services.localization.upstream import localize_upstream
from slipcheck.sources.project import Files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="any line of the derivation, or FILE:FIRST-LAST for several")
    parser.add_argument("--upstream", action="store_true", help="search all that the line rests on, in any file")
    parser.add_argument("--verifier", metavar="NAME", help="ask this outside verifier about the steps left undecided")
    parser.add_argument("--budget", type=positive, metavar="N", help="the most queries to make")
    parser.add_argument("--allow-run", action="store_true", help="let a verifier or an oracle run, or use the network")
    parser.add_argument("--format", choices=("full", "json"), default="full")


def run(options: argparse.Namespace) -> int:
    path, first, last = read_place(options.place, several=True)
    plan = plan_check([path], Files({}, Path.cwd().resolve()))
    try:
        with Pool(1) as pool, pool.borrow() as worker:
            result = (localize_upstream if options.upstream else localize)(
                plan,
                worker,
                path,
                first,
                last,
                budget=options.budget,
                verifier=options.verifier,
                allow_run=options.allow_run,
            )
    except (LocalizeError, JobError) as error:
        raise UsageError(f"{path}: {error}") from None
    is_json = options.format == "json"
    sys.stdout.write(
        json.dumps(localization_data(result, shown_path)) + "\n" if is_json else render_localization(result)
    )
    return 1 if result.faulty or (result.upstream and result.upstream.lost_at) else 0
