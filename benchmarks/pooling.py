"""F1 of the adaptive search for 32 steps and 1 fault, with a simulated verifier. Run `python benchmarks/pooling.py`."""

from slipcheck.pooling.frontier import Experiment, baseline, measure
from slipcheck.pooling.noise import Noise

JUDGES = (("exact", Noise(), (5, 12)), ("10% false alarms, 40% misses", Noise(0.1, 0.4), (12, 16, 24)))


def main():
    print("| Judge | Budget | Adaptive (95% interval) | Constant-column design | Each step once, 32 queries |")
    print("|---|---|---|---|---|")
    for name, noise, budgets in JUDGES:
        experiment = Experiment(32, 1, noise, trials=1000)
        each = baseline(experiment)
        for budget in budgets:
            own, fixed = (measure(experiment, strategy, budget) for strategy in ("adaptive", "constant-column"))
            adaptive = f"{own.f1:.3f} ({own.low:.3f} to {own.high:.3f})"
            print(f"| {name} | {budget} | {adaptive} | {fixed.f1:.3f} | {each.f1:.3f} |", flush=True)


if __name__ == "__main__":
    main()
