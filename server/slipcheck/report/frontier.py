"""The reports of `slipcheck pool`: the frontier as a table, JSON or a plot, and the gate as a table or JSON."""

import json
import math
from collections.abc import Sequence
from typing import Any

from slipcheck.pooling.frontier import Experiment, Score
from slipcheck.pooling.gate import LARGEST_RATIO, Measurement, Rate

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 400, 60, 560, 40, 350
# These stay apart for the common kinds of colour blindness.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def _title(experiment: Experiment) -> str:
    faults = f"{experiment.faults} faulty ({'known' if experiment.known else 'unknown'})"
    rates = f"{experiment.noise.false_alarm * 100:g}% false alarms, {experiment.noise.miss * 100:g}% misses"
    return f"{experiment.n} steps, {faults}, {rates}, {experiment.trials} trials"


def _table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    lines = ("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)) for row in rows)
    return "".join(line.rstrip() + "\n" for line in lines)


def frontier_table(experiment: Experiment, scores: Sequence[Score], baseline: Score) -> str:
    rows = [
        (own.strategy, own.budget, f"{own.queries:.1f}", f"{own.f1:.3f}", f"{own.low:.3f} to {own.high:.3f}")
        for own in (*scores, baseline)
    ]
    return f"{_title(experiment)}\n\n" + _table([("strategy", "budget", "queries", "F1", "95% interval"), *rows])


def frontier_json(experiment: Experiment, scores: Sequence[Score], baseline: Score) -> str:
    data = {
        "n": experiment.n,
        "k": experiment.faults,
        "k_known": experiment.known,
        "alpha": experiment.noise.false_alarm,
        "beta": experiment.noise.miss,
        "trials": experiment.trials,
        "seed": experiment.seed,
        "points": [score._asdict() for score in scores],
        "baseline": baseline._asdict(),
    }
    return json.dumps(data) + "\n"


def frontier_svg(experiment: Experiment, scores: Sequence[Score], baseline: Score) -> str:
    widest = max(score.budget for score in (*scores, baseline))
    tick = math.ceil(widest / 8)

    def x(budget: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * budget / widest, 1)

    def y(f1: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * f1, 1)

    parts = [f"<title>{_title(experiment)}</title>", f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    parts += [_text(LEFT, 22, _title(experiment)), _text((LEFT + RIGHT) / 2, 390, "budget of queries", "middle")]
    parts += [_text(10, y(0.5), "F1")]
    for level in (fifth / 5 for fifth in range(6)):
        parts += [f'<path d="M{LEFT} {y(level)}H{RIGHT}" stroke="#ddd"/>', _text(52, y(level) + 4, f"{level:g}", "end")]
    parts += [_text(x(budget), BOTTOM + 18, str(budget), "middle") for budget in range(0, widest + 1, tick)]
    for at, name in enumerate(dict.fromkeys(score.strategy for score in (*scores, baseline))):
        own = [score for score in (*scores, baseline) if score.strategy == name]
        colour = "black" if name == baseline.strategy else COLOURS[at % len(COLOURS)]
        line = " ".join(f"{x(score.budget)},{y(score.f1)}" for score in own)
        parts += [f'<g fill="{colour}">', f'<polyline points="{line}" fill="none" stroke="{colour}"/>']
        for score in own:
            parts += [f'<path d="M{x(score.budget)} {y(score.low)}V{y(score.high)}" stroke="{colour}"/>']
            parts += [f'<circle cx="{x(score.budget)}" cy="{y(score.f1)}" r="3"/>']
        parts += [_text(RIGHT + 20, TOP + 4 + 18 * at, name), "</g>"]
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" font-size="13" text-anchor="{anchor}">{text}</text>'


def gate_passes(measurements: Sequence[Measurement]) -> bool:
    return not any(own.objection(measurements[0]) for own in measurements)


def gate_table(measurements: Sequence[Measurement]) -> str:
    def cells(rate: Rate, alone: Rate) -> tuple[str, str]:
        low, high = rate.interval
        return (
            f"{rate.errors}/{rate.trials} = {rate.value:.2f} ({low:.2f} to {high:.2f})",
            f"{rate.ratio_to(alone):.2f}",
        )

    single = measurements[0]
    header = ("pool", "false alarms (95%)", "ratio", "misses (95%)", "ratio", "cannot tell", "")
    rows = [
        (
            own.size,
            *cells(own.false_alarm, single.false_alarm),
            *cells(own.miss, single.miss),
            own.untold,
            own.objection(single) or "ok",
        )
        for own in measurements
    ]
    verdict = "passed" if gate_passes(measurements) else "failed"
    demand = f"a verifier must beat chance, and err on pools at most {LARGEST_RATIO} times as often as on single steps"
    return f"{_table([header, *rows])}\n{verdict}: {demand}\n"


def gate_json(measurements: Sequence[Measurement]) -> str:
    def data(rate: Rate, alone: Rate) -> dict[str, Any]:
        ratio, (low, high) = rate.ratio_to(alone), rate.interval
        return rate._asdict() | {
            "rate": rate.value,
            "low": low,
            "high": high,
            "ratio": None if math.isinf(ratio) else ratio,
        }

    single = measurements[0]
    pools = [
        {
            "size": own.size,
            "false_alarm": data(own.false_alarm, single.false_alarm),
            "miss": data(own.miss, single.miss),
            "cannot_tell": own.untold,
            "objection": own.objection(single) or None,
        }
        for own in measurements
    ]
    return json.dumps({"passed": gate_passes(measurements), "pools": pools}) + "\n"
