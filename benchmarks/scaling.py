"""Start-up beside `import sympy`, and the cost of a document ten times as long.

python benchmarks/scaling.py
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

CHECK = [sys.executable, "-P", "-m", "slipcheck", "check", "--no-cache"]
STEP = r"""Expanding the square for the case $a = {0}$,
\begin{{align}}
  (x + {0}y)^2 - {1}y^2 &= x^2 + {2}xy + {1}y^2 - {1}y^2 \\
    &= x(x + {2}y).
\end{{align}}

"""


def document(steps: int) -> str:
    return "".join(STEP.format(n, n * n, 2 * n) for n in range(2, steps + 2))


def medians(commands: list[list[str]], runs: int) -> list[float]:
    """The commands take turns, so that a change in the machine's load touches them alike."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs):
        for command, own in zip(commands, times, strict=True):
            started = time.perf_counter()
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            own.append(time.perf_counter() - started)
    return [statistics.median(own) for own in times]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        checks = []
        for steps in (3, 200, 2000):
            path = Path(folder, f"{steps}.tex")
            path.write_text(document(steps), "utf-8")
            checks.append([*CHECK, str(path)])
        small, sympy = medians([checks[0], [sys.executable, "-c", "import sympy"]], 11)
        print(f"a small file: {small:.2f} s, {small / sympy:.2f} times `import sympy` ({sympy:.2f} s)")
        short, long = medians(checks[1:], 3)
        print(f"1,200 lines: {short:.2f} s; 12,000 lines: {long:.2f} s, {long / short:.1f} times as long")


if __name__ == "__main__":
    main()
