"""`slipcheck check`."""

import argparse
import sys
from pathlib import Path

from slipcheck import limits
from slipcheck.cli.arguments import positive
from slipcheck.cli.main import UsageError
from slipcheck.engine import cache
from slipcheck.engine.plan import Plan, plan_check
from slipcheck.engine.run import run_plan
from slipcheck.report.baseline import Baseline, apply_baseline, baseline_of, read_baseline, save_baseline
from slipcheck.report.colour import paint_for
from slipcheck.report.progress import progress_bar
from slipcheck.report.wording import count
from slipcheck.results import Report
from slipcheck.services.stored import is_replaceable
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

    if options.all:
        print("slipcheck: SARIF lists only findings; `--format json` lists every claim", file=sys.stderr)
    return render_sarif(report, plan.sources, options.review)


def _html(report: Report, plan: Plan, options: argparse.Namespace) -> str:
    from slipcheck.report.html_report import render_html

    return render_html(report, plan, options.jobs, options.review)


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
    known = parser.add_mutually_exclusive_group()
    known.add_argument("--baseline", type=Path, metavar="FILE", help="report only the findings that it does not list")
    known.add_argument("--no-baseline", action="store_true", help="disregard the project's own baseline")
    parser.add_argument("--save-baseline", type=Path, metavar="FILE", help="record today's findings, and pass")
    parser.add_argument("--stdin-filename", default="stdin.tex", metavar="NAME", help="the name of standard input")


def run(options: argparse.Namespace) -> int:
    piped = Path(options.stdin_filename).resolve()
    buffers = {piped: _read_standard_input()} if "-" in options.paths else {}
    paths = [piped if path == "-" else Path(path) for path in options.paths]
    plan = plan_check(paths, Files(buffers, Path.cwd().resolve()), options.deep, options.allow_run)
    # A file that will not do is refused before the long part of the work.
    _refuse_to_overwrite(plan, options)
    baseline = _baseline(plan, options)
    found = _judge(plan, options)
    report = apply_baseline(found, baseline) if baseline else found
    saved = options.save_baseline and save_baseline(options.save_baseline, found)
    sys.stdout.write(FORMATS[options.format](report, plan, options))
    if options.save_baseline:
        sys.stdout.flush()
        print(f"slipcheck: recorded {count(saved, 'finding')} in {options.save_baseline}", file=sys.stderr)
        return int(any(file.problems for file in report.files))
    return 0 if report.ok else 1


def _refuse_to_overwrite(plan: Plan, options: argparse.Namespace) -> None:
    """`check --certificate paper.tex`, with the certificate's name forgotten, must not cost the author the paper."""
    outputs = {"certificate": options.certificate, "baseline": options.save_baseline}
    for kind, path in outputs.items():
        if path and (path.name.lower().endswith(SUFFIXES) or path.resolve() in plan.read):
            raise UsageError(f"the {kind} would be written to {path}, which is a source file; name a file of its own")
        if path and not path.resolve().parent.is_dir():
            raise UsageError(f"cannot write the {kind} {path}: its folder does not exist")
    if options.certificate and not is_replaceable(options.certificate, "slipcheck-certificate"):
        raise UsageError(f"{options.certificate} is not a certificate, so it is not replaced; name another file")
    if options.save_baseline:
        if options.certificate and options.certificate.resolve() == options.save_baseline.resolve():
            raise UsageError("the certificate and the baseline need a file each")
        read_baseline(options.save_baseline)


def _baseline(plan: Plan, options: argparse.Namespace) -> Baseline:
    if options.no_baseline:
        return ()
    if options.baseline and not options.baseline.exists():
        raise UsageError(f"the baseline {options.baseline} does not exist; make it with `--save-baseline`")
    paths = [options.baseline] if options.baseline else dict.fromkeys(map(baseline_of, plan.volumes))
    return tuple(entry for path in paths for entry in read_baseline(path))


def _judge(plan: Plan, options: argparse.Namespace) -> Report:
    if options.certificate:
        from slipcheck.services.certificates.certificate import write_certificate

        # The report comes from the run that is certified, so that the two cannot disagree.
        return write_certificate(plan, options.certificate, options.jobs)
    with progress_bar(sys.stderr) as progress:
        return run_plan(plan, options.jobs, None if options.no_cache else cache.default_folder(), progress)


def _read_standard_input() -> str:
    if sys.stdin is None:
        raise UsageError("cannot read standard input: it is closed")
    try:
        return decode(Path(), sys.stdin.buffer.read(limits.FILE_BYTES + 1)).text
    except UnreadableFileError as error:
        raise UsageError(f"cannot read standard input: {error}") from None
