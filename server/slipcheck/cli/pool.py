"""`slipcheck pool frontier` and `slipcheck pool gate`."""

import argparse
import json
import math
import sys
from pathlib import Path

from slipcheck.cli.arguments import positive
from slipcheck.cli.main import UsageError
from slipcheck.pooling.frontier import Experiment, baseline, measure
from slipcheck.pooling.gate import measure_gate
from slipcheck.pooling.noise import Noise
from slipcheck.pooling.search import DECODERS, DESIGNS, localize
from slipcheck.programs import ProgramError
from slipcheck.report import frontier as reports
from slipcheck.services.localization.verifiers import Question, connect, find_verifier
from slipcheck.settings import FILE_NAME, find_settings, load_settings
from slipcheck.sources.reading import UnreadableFileError, read_text
from slipcheck.sources.source import LINE_END

FRONTIER_FORMATS = {"table": reports.frontier_table, "json": reports.frontier_json, "svg": reports.frontier_svg}
GATE_FORMATS = {"table": reports.gate_table, "json": reports.gate_json}
MOST_STEPS = 4096
# The default budgets, as multiples of the fewest exact queries that could do.
BUDGET_FACTORS = (1, 1.6, 2.4, 3.2, 4.8, 6.4)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tools = parser.add_subparsers(dest="tool", required=True, metavar="TOOL")
    frontier = tools.add_parser("frontier", help="simulate F1 against the budget of queries")
    frontier.add_argument("--n", type=positive, default=32, help="steps (default: 32)")
    frontier.add_argument("--k", type=positive, default=1, help="faulty steps (default: 1)")
    frontier.add_argument("--unknown-k", action="store_true", help="don't tell the search how many are faulty")
    frontier.add_argument("--alpha", type=float, default=0.0, help="the verifier's false-alarm rate (default: 0)")
    frontier.add_argument("--beta", type=float, default=0.0, help="the verifier's miss rate (default: 0)")
    frontier.add_argument("--budgets", type=positive, nargs="+", metavar="N")
    strategies = f"adaptive (default), or DESIGN[:DECODER] from {', '.join(DESIGNS)} and {', '.join(DECODERS)}"
    frontier.add_argument("--strategy", nargs="+", default=["adaptive"], metavar="NAME", help=strategies)
    frontier.add_argument("--trials", type=positive, default=200, metavar="N", help="for each point (default: 200)")
    gate = tools.add_parser("gate", help="measure a verifier's error rates on pools against single steps")
    gate.add_argument("--cases", type=Path, required=True, metavar="FILE", help="labelled steps, as JSON lines")
    gate.add_argument("--verifier", required=True, metavar="NAME")
    gate.add_argument("--pool-sizes", type=positive, nargs="+", default=[4, 8], metavar="N", help="(default: 4 8)")
    gate.add_argument("--trials", type=positive, default=200, metavar="N", help="the most cases of each label to use")
    gate.add_argument("--allow-run", action="store_true", help="let the verifier run, or use the network")
    for tool, formats in ((frontier, FRONTIER_FORMATS), (gate, GATE_FORMATS)):
        tool.add_argument("--seed", type=int, default=0, metavar="N")
        tool.add_argument("--format", choices=formats, default="table")


def run(options: argparse.Namespace) -> int:
    try:
        return _frontier(options) if options.tool == "frontier" else _gate(options)
    except (ValueError, ProgramError) as error:
        raise UsageError(str(error)) from None


def _frontier(options: argparse.Namespace) -> int:
    if not options.k <= options.n <= MOST_STEPS:
        raise UsageError(f"--n must be at least --k and at most {MOST_STEPS}")
    for strategy in options.strategy:
        # An empty search finds a bad argument before any time is spent.
        localize(0, bool, false_alarm=options.alpha, miss=options.beta, strategy=strategy, seed=options.seed)
    noise = Noise(options.alpha, options.beta)
    experiment = Experiment(options.n, options.k, noise, options.trials, options.seed, not options.unknown_k)
    fewest = max(math.ceil(math.log2(math.comb(options.n, options.k))), 1)
    budgets = sorted(set(options.budgets or (round(fewest * factor) for factor in BUDGET_FACTORS)))
    scores = [measure(experiment, name, budget) for name in dict.fromkeys(options.strategy) for budget in budgets]
    sys.stdout.write(FRONTIER_FORMATS[options.format](experiment, scores, baseline(experiment)))
    return 0


def _gate(options: argparse.Namespace) -> int:
    questions, labels = _read_cases(options.cases)
    settings = load_settings(find_settings(options.cases.resolve()))
    if all(program.name != options.verifier for program in settings.verifiers):
        # Cases may be shared between projects, as those that come with slipcheck are.
        nearest = find_settings(Path.cwd() / FILE_NAME)
        settings = load_settings(nearest) if nearest else settings
    verifier = connect(find_verifier(settings, options.verifier, options.allow_run))
    measurements = measure_gate(
        labels, lambda pool: verifier([questions[at] for at in pool]), options.pool_sizes, options.trials, options.seed
    )
    sys.stdout.write(GATE_FORMATS[options.format](measurements))
    return 0 if reports.gate_passes(measurements) else 1


def _read_cases(path: Path) -> tuple[list[Question], list[bool]]:
    try:
        lines = LINE_END.split(read_text(path))
    except UnreadableFileError as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    cases = [_read_case(line, f"{path}:{number}") for number, line in enumerate(lines, 1) if line.strip()]
    return [question for question, _ in cases], [label for _, label in cases]


def _read_case(line: str, place: str) -> tuple[Question, bool]:
    try:
        case = json.loads(line)
    except (ValueError, RecursionError):
        case = None
    match case:
        case {"latex": str(latex), "faulty": bool(faulty)} if isinstance(context := case.get("context", []), list):
            return Question(latex, tuple(map(str, context))), faulty
    raise UsageError(f'{place}: a case is one line of JSON, such as {{"latex": "1 + 1 = 3", "faulty": true}}')
