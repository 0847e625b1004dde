"""Time per step beside Math-Verify and Compute Engine, on the model-labelled pairs in `pairs.jsonl`.

    pip install math-verify && npm install --prefix DIR @cortex-js/compute-engine@0.140.0
    python benchmarks/peers.py --node-folder DIR

Each tool is warmed up on other formulas, then sees each pair once. Slipcheck's time is for the whole job: scanning,
reading, judging and, for a slip, the repair search, the counterexample and the second evaluation.
Compute Engine needs Node 22.3 or later.
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from slipcheck.engine.passage import check_passage
from slipcheck.engine.plan import plan_check
from slipcheck.sources.project import Files

Answer = tuple[bool | None, float]  # whether the sides are equal, and the seconds taken
WARM_UP = [
    (r"\frac{2u}{4} + \sin(0)", r"\frac{u}{2}"),
    (r"(w+5)^2", r"w^2 + 5w + 25"),
    (r"\int_0^2 w^3\,dw", "5"),
    (r"\frac{d}{dw} \tan w", r"\sec^2 w"),
]
COMPUTE_ENGINE = r"""
import { ComputeEngine } from '@cortex-js/compute-engine';
import { readFileSync } from 'node:fs';
const engine = new ComputeEngine();
const answers = JSON.parse(readFileSync(0, 'utf8')).map((pair) => {
  const started = performance.now();
  engine.pushScope();
  let equal = null;
  try {
    const [a, b] = pair.map((side) => engine.parse(side));
    equal = a.isIdenticallyEqual(b);
    if (equal !== true) equal = a.evaluate().isIdenticallyEqual(b.evaluate());
    if (equal === undefined) equal = a.simplify().isIdenticallyEqual(b.simplify());
    equal = equal === true;
  } catch {}
  engine.popScope();
  return [equal, (performance.now() - started) / 1000];
});
console.log(JSON.stringify(answers));
"""


def ask_slipcheck(left: str, right: str) -> bool | None:
    path = Path("/pair.tex")
    text = f"\\documentclass{{article}}\n% slipcheck: expect identity\n\\[ {left} = {right} \\]"
    (task,) = plan_check([path], Files({path: text})).tasks
    (claim,) = check_passage(task.placed.passage, task.options).claims
    return {"verified": True, "refuted": False}.get(claim.outcomes[0].verdict)


def ask_math_verify(left: str, right: str) -> bool | None:
    from math_verify import LatexExtractionConfig, parse, verify

    sides = [parse(f"${side}$", [LatexExtractionConfig()], fallback_mode="no_fallback") for side in (left, right)]
    return bool(verify(*sides)) if all(sides) else None


def timed(ask: Callable[[str, str], bool | None], pair: tuple[str, str]) -> Answer:
    started = time.perf_counter()
    return ask(*pair), time.perf_counter() - started


def ask_compute_engine(pairs: list[tuple[str, str]], folder: Path) -> list[Answer]:
    local = folder.resolve() / "node_modules" / ".bin" / "node"
    command = [str(local) if local.exists() else "node", "--input-type=module", "-e", COMPUTE_ENGINE]
    done = subprocess.run(command, cwd=folder, input=json.dumps(pairs), stdout=subprocess.PIPE, text=True, check=True)
    return [(equal, seconds) for equal, seconds in json.loads(done.stdout)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--node-folder", type=Path, help="where Compute Engine is; without it, only slipcheck runs")
    folder = parser.parse_args().node_folder
    rows = [json.loads(line) for line in Path(__file__).with_name("pairs.jsonl").read_text("utf-8").splitlines()]
    pairs = WARM_UP + [(row["lhs"], row["rhs"]) for row in rows]
    answers = {"slipcheck": [timed(ask_slipcheck, pair) for pair in pairs]}
    if folder:
        answers["Compute Engine"] = ask_compute_engine(pairs, folder)
        answers["Math-Verify"] = [timed(ask_math_verify, pair) for pair in pairs]
    medians = {name: statistics.median(seconds for _, seconds in own[len(WARM_UP) :]) for name, own in answers.items()}
    for name, own in answers.items():
        right = sum(equal == row["truth"] for (equal, _), row in zip(own[len(WARM_UP) :], rows, strict=True))
        ratio = medians[name] / medians["slipcheck"]
        print(
            f"{name}: {right} of {len(rows)} right, median {1000 * medians[name]:.1f} ms, {ratio:.1f} times slipcheck's"
        )


if __name__ == "__main__":
    main()
