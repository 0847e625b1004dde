"""`slipcheck check`."""

import argparse
import sys
from pathlib import Path

from slipcheck import limits
from slipcheck.cli.main import UsageError
from slipcheck.engine import cache
from slipcheck.engine.plan import Plan, plan_check
from slipcheck.engine.run import run_plan
from slipcheck.report.colour import paint_for
from slipcheck.report.progress import progress_bar
from slipcheck.results import Report
from slipcheck.sources.formats import SUFFIXES
from slipcheck.sources.project import Files
from slipcheck.sources.reading import UnreadableFileError, decode


# Each format is imported only when it is asked for, to keep start-up short.
def _full(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.terminal import render_full

    return render_full(report, plan.sources, options.all, paint_for(sys.stdout), options.review)


def _concise(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.terminal import render_concise

    return render_concise(report, options.all, paint_for(sys.stdout), options.review)


def _json(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.json_report import render_json

    return render_json(report)


def _github(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.github import render_github

    return render_github(report, plan.sources, options.all, options.review)


def _sarif(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.sarif import render_sarif

    return render_sarif(report, plan.sources, options.all, options.review)


def _html(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.html_report import render_html

    return render_html(report, plan, options.jobs)


FORMATS = {"full": _full, "concise": _concise, "json": _json, "github": _github, "sarif": _sarif, "html": _html}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=["."], metavar="PATH", help="files or folders, or - for standard input"
    )
    parser.add_argument("--format", choices=FORMATS, default="full", help="how to write the report (default: full)")
    parser.add_argument("--all", action="store_true", help="list every claim, not only the refuted ones")
    parser.add_argument("--review", action="store_true", help="also list the suspects, likeliest first")
    parser.add_argument("--deep", action="store_true", help="allow ten times the work for each claim")
    parser.add_argument("--jobs", type=positive, metavar="N", help="worker processes (default: one for each core)")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    parser.add_argument("--allow-run", action="store_true", help="run the oracles that the settings name")
    parser.add_argument(
        "--certificate", type=Path, metavar="FILE", help="also write a certificate, for `slipcheck replay`"
    )
    parser.add_argument("--stdin-filename", default="stdin.tex", metavar="NAME", help="the name of standard input")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a positive whole number")
    return int(text)


def run(options: argparse.Namespace) -> int:
    piped = Path(options.stdin_filename).resolve()
    buffers = {piped: _read_standard_input()} if "-" in options.paths else {}
    paths = [piped if path == "-" else Path(path) for path in options.paths]
    plan = plan_check(paths, Files(buffers, Path.cwd().resolve()), options.deep, options.allow_run)
    report = _judge(plan, options)
    sys.stdout.write(FORMATS[options.format](report, plan, options))
    return 0 if report.ok else 1


def _judge(plan: Plan, options: argparse.Namespace) -> Report:
    if options.certificate:
        from slipcheck.services.certificates.certificate import write_certificate

        # `check --certificate paper.tex`, with the certificate's name forgotten, must not cost the author the paper.
        if options.certificate.name.lower().endswith(SUFFIXES) or options.certificate.resolve() in plan.read:
            raise UsageError(
                f"the certificate would be written to {options.certificate}, which is a source file; "
                "name its own file, as in `--certificate verdicts.json`"
            )
        # The report comes from the run that is certified, so that the two cannot disagree.
        return write_certificate(plan, options.certificate, options.jobs)
    with progress_bar(sys.stderr) as progress:
        return run_plan(plan, options.jobs, None if options.no_cache else cache.default_folder(), progress)


def _read_standard_input() -> str:
    try:
        return decode(Path(), sys.stdin.buffer.read(limits.FILE_BYTES + 1)).text
    except UnreadableFileError as error:
        raise UsageError(f"cannot read standard input: {error}") from None
