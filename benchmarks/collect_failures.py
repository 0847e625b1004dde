"""Gather the features of failing steps, for `fit_model.py`. Only positions and features are kept, and no text.

    python benchmarks/collect_failures.py cases
    python benchmarks/collect_failures.py documents FOLDER    # a folder of repositories, with a documents.txt
    python benchmarks/collect_failures.py planted FOLDER      # the same, after breaking some steps that hold
    python benchmarks/collect_failures.py exponents FOLDER [REPOSITORY ...]    # after changing exponents in physics
    python benchmarks/collect_failures.py errata FILE         # JSON lines: excerpts before and after a correction

Each writes one table in `benchmarks/failures/`. Run them again when a check changes what it observes.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import dimensions

from slipcheck.engine import cache
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import run_tasks
from slipcheck.findings import Finding, Outcome
from slipcheck.sources.project import Files
from slipcheck.sources.source import Source

HERE = Path(__file__).resolve().parent
NOWHERE = Path("/slipcheck-failures")
SITE = re.compile(r"(?<=[\w)}])\s*[+-]|(?<![_\d.])(?<!_\{)[2-8](?![\d.]|pt|em|mm|cm|ex)")
# Characters between two planted slips, so that most stand among sound steps.
SPACING = 1200
# The exponents to change in one document. The benchmark of dimensions chooses them with another seed.
EXPONENTS, EXPONENT_SEED = 5, "fit"


class Seen(NamedTuple):
    source: Source
    start: int  # of its formula
    finding: Finding

    @property
    def position(self) -> tuple[int, int]:
        return self.source.position(self.start + self.finding.sign)

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.finding.outcomes if outcome.features]

    def only(self, outcome: Outcome) -> "Seen":
        return self._replace(finding=self.finding._replace(outcomes=(outcome,)))


class Row(NamedTuple):
    repository: str
    place: str
    label: str  # `real`, `false`, or `?` where labels.tsv has to say
    seen: Seen


def claims_in(paths: list[Path], buffers: Mapping[Path, str]) -> dict[Path, list[Seen]]:
    found: dict[Path, dict[tuple[int, int], Seen]] = {path: {} for path in paths}
    for task, findings in run_tasks(plan_check(paths, Files(buffers)), folder=cache.default_folder()):
        for finding in findings.claims:
            if (place := task.placed.place(finding.item)) and place.source.path in task.wanted & found.keys():
                seen = Seen(place.source, place.start, finding)
                found[place.source.path].setdefault(seen.position, seen)
    return {path: [own[position] for position in sorted(own)] for path, own in found.items()}


def listed(folder: Path) -> list[Path]:
    return [folder / name for name in (folder / "documents.txt").read_text("utf-8").splitlines()]


def placed(folder: Path, label: str, seen: Seen) -> Row:
    path = seen.source.path.relative_to(folder)
    return Row(path.parts[0], "{}/{}:{}:{}".format(folder.name, path.as_posix(), *seen.position), label, seen)


def documents(folder: Path) -> Iterator[Row]:
    return (placed(folder, "?", seen) for claims in claims_in(listed(folder), {}).values() for seen in claims)


def planted(folder: Path) -> Iterator[Row]:
    """One sign or digit is changed in place, so that every claim keeps its position."""
    chance, buffers, broken = random.Random(1), dict[Path, str](), set[tuple[Path, tuple[int, int]]]()
    for path, claims in claims_in(listed(folder), {}).items():
        free_from = 0
        for seen in (own for own in claims if own.finding.outcomes[0].verdict == "verified"):
            text, (start, end, _) = buffers.get(path, seen.source.text), seen.finding.span
            sites = list(SITE.finditer(text, seen.start + start, seen.start + end))
            if sites and seen.start + start >= free_from:
                at = chance.choice(sites).end() - 1
                wrong = {"+": "-", "-": "+"}.get(text[at]) or str(int(text[at]) + 1)
                buffers[path], free_from = text[:at] + wrong + text[at + 1 :], at + SPACING
                broken.add((path, seen.position))
    for path, claims in claims_in(list(buffers), buffers).items():
        yield from (placed(folder, "real", seen) for seen in claims if (path, seen.position) in broken)


def exponents(folder: Path, repositories: list[str]) -> Iterator[Row]:
    """For each changed exponent, the first claim whose dimensions fail only with it. No values are checked."""
    for path in dimensions.documents_in(folder, repositories):
        for task, plants in dimensions.sample(path, EXPONENTS, EXPONENT_SEED):
            before = dimensions.findings(task, dimensions.without_values) if plants else []
            failed = {(own.item, own.sign) for own in before if any(each.features for each in own.outcomes)}
            for plant in plants:
                place = task.placed.place(plant.item)
                assert place is not None
                after = dimensions.findings(task, dimensions.without_values, plant)
                new = (Seen(place.source, place.start, own) for own in after if (own.item, own.sign) not in failed)
                yield from [placed(folder, "real", seen) for seen in new if seen.failures][:1]


def errata(file: Path) -> Iterator[Row]:
    """What fails in a corrected formula is no slip, and what failed only before the correction is one."""
    slips = [json.loads(line) for line in file.read_text("utf-8").split("\n") if line]
    versions = {"text": "lines", "fixed": "lines_fixed"}
    paths = {(own["id"], key): NOWHERE / own["id"] / key / f"a.{own['format']}" for own in slips for key in versions}
    buffers = {paths[own["id"], key]: f"{own['preamble']}\n{own[key]}\n" for own in slips for key in versions}
    claims = claims_in(list(buffers), buffers)
    for slip in slips:
        failing, above = {}, slip["preamble"].count("\n") + 1
        for key, lines in versions.items():
            first, last = (above + line for line in slip[lines])
            inside = (own for own in claims[paths[slip["id"], key]] if first <= own.position[0] <= last)
            failing[key] = {(at, each.check): own.only(each) for at, own in enumerate(inside) for each in own.failures}
        for key, label in (("text", "real"), ("fixed", "false")):
            for number, check in sorted(failing[key].keys() - (failing["fixed"] if key == "text" else ())):
                yield Row(slip["source"], f"{slip['id']}:{key}:{number}", label, failing[key][number, check])


def others(seen: Seen) -> list[Outcome]:
    """The failures of any check but that of dimensions."""
    return [outcome for outcome in seen.failures if outcome.check != "dimension"]


def cases(folder: Path) -> Iterator[Row]:
    """A line that is marked `refuted` counts if only one claim fails on it."""
    buffers, names = {}, {}
    for file in sorted(folder.glob("*.tex")):
        for number, block in enumerate(file.read_text("utf-8").split("%%% ")[1:]):
            name, _, text = block.partition("\n")
            path = NOWHERE / file.stem / str(number) / "case.tex"
            buffers[path], names[path] = re.sub(r"[ \t]*%=>.*", "", text), (file.stem, name.strip(), text.split("\n"))
    for path, claims in claims_in(list(buffers), buffers).items():
        topic, name, lines = names[path]
        failing = [own for own in claims if own.failures]
        # On a line with a wrong value, a dimension may fail by mere accident.
        wrong = {own.position[0] for own in failing if "%=> refuted" in lines[own.position[0] - 1] and others(own)}
        failing = [own for own in failing if others(own) or own.position[0] not in wrong]
        for seen in failing:
            line, column = seen.position
            is_slip, is_alone = "%=> refuted" in lines[line - 1], [own.position[0] for own in failing].count(line) == 1
            if (is_alone or not is_slip) and "%=> unverified" not in lines[line - 1]:
                yield Row(f"cases/{topic}", f"{name}:{line}:{column}", "real" if is_slip else "false", seen)


SOURCES = {"documents": documents, "planted": planted, "errata": errata, "cases": cases}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", choices=[*SOURCES, "exponents"])
    parser.add_argument("path", type=Path, nargs="?", default=HERE.parent / "tests" / "cases")
    parser.add_argument("repositories", nargs="*", help="for exponents, those on physics and engineering")
    options = parser.parse_args()
    path = options.path.resolve()
    rows = exponents(path, options.repositories) if options.source == "exponents" else SOURCES[options.source](path)
    lines = [
        f"{row.repository}\t{row.place}\t{row.label}\t{' '.join(sorted(outcome.features))}\n"
        for row in rows
        # Where a wrong value is known to be the slip, a dimension may fail by mere accident.
        for outcome in (row.label == "real" and others(row.seen)) or row.seen.failures
    ]
    name = options.source if options.source in ("cases", "errata") else f"{options.source}-{path.name}"
    (HERE / "failures" / f"{name}.tsv").write_text("".join(lines), "utf-8")
    print(f"{name}: {len(lines)} failures")


if __name__ == "__main__":
    main()
