"""Dimension slips planted in real documents, and the dimension flags on the same documents untouched.

    python benchmarks/dimensions.py FOLDER [REPOSITORY ...] [--each N] [--seed WORD] [--misses] [--no-values]

FOLDER holds repositories, and lists their documents in `documents*.txt`. Name those on physics and engineering.

A planted change adds 1 to the exponent of a letter in a displayed equation, or takes 1 from it. It is taken to break
homogeneity unless the letter is usually a pure number, or is a constant that the text sets to 1. That is decided from
the text alone, before any check runs, so what the product can read or catch has no part in it. The rule counts too
much: a duty cycle, a variable that was made dimensionless, an upper index, and the definition of a symbol that is used
nowhere else all pass for slips. So the share that is caught is a lower bound.
"""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.account import Guard
from slipcheck.document.passages import Passage
from slipcheck.engine.passage import check_passage, unguarded
from slipcheck.engine.plan import Task, plan_check
from slipcheck.findings import Finding
from slipcheck.results import Verdict
from slipcheck.sources.items import ItemKind
from slipcheck.sources.project import Files

GREEK = "mu|nu|rho|sigma|tau|omega|Omega|lambda|kappa|ell|hbar"
# Angles, counters, small parameters, operators and the base of the exponential; and any other Greek letter.
PURE = frozenset("deijnNZ")
SITE = re.compile(
    rf"(?P<letter>\\(?:{GREEK})(?![a-zA-Z])|(?<![a-zA-Z\\_^])[a-zA-Z]|(?<=[^\\a-zA-Z][a-zA-Z])[a-zA-Z])"
    r"(?:_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+(?:\{[^{}]*\})?|\w))?\s*(?P<raised>\^\s*(?P<brace>\{\s*)?(?P<power>[2-5])(?(brace)\s*\}))"
)
# A comment, the unit after a description in words, or the size of a remainder.
NO_POWER = re.compile(r"(?:%.*|\\(?:mbox|text)\{[^{}]{8,}\}[^=\[\n]*\[[^\]]*|(?:\b[oO]|\{O\})\()\Z")


class Plant(NamedTuple):
    item: int
    at: int  # where its `^` stands
    typed: str  # the new exponent, padded to the length of the old

    def into(self, passage: Passage) -> Passage:
        items, old = list(passage.items), passage.items[self.item]
        items[self.item] = old._replace(text=old.text[: self.at] + self.typed + old.text[self.at + len(self.typed) :])
        return passage._replace(items=tuple(items))


def plants_in(passage: Passage, document: str, chance: random.Random) -> Iterator[Plant]:
    for index, item in enumerate(passage.items[passage.lead_in :], passage.lead_in):
        for site in SITE.finditer(item.text) if item.kind == ItemKind.DISPLAY and "=" in item.text else ():
            is_one = re.search(
                rf"(?<![\w\\]){re.escape(site['letter'])} ?= ?(?:\S+ ?= ?){{0,3}}1 ?(?:\$|\\\))", document
            )
            is_constant = site["letter"] in ("c", "G", r"\hbar")
            if (
                site["letter"] not in PURE
                and not (is_one and is_constant)
                and not NO_POWER.search(item.text, 0, site.start())
            ):
                power = int(site["power"]) + chance.choice((-1, 1))
                yield Plant(index, site.start("raised"), (f"^{power}" * (power > 1)).ljust(len(site["raised"])))


def documents_in(folder: Path, repositories: list[str]) -> list[Path]:
    names = [name for own in sorted(folder.glob("documents*.txt")) for name in own.read_text("utf-8").splitlines()]
    return [folder / name for name in names if not repositories or name.partition("/")[0] in repositories]


def sample(path: Path, each: int, seed: str) -> Iterator[tuple[Task, list[Plant]]]:
    """Every passage of a document, with those of the chosen changes that fall in it."""
    tasks, chance = plan_check([path], Files({})).tasks, random.Random(path.name + seed)
    document = path.read_text("utf-8", "replace")
    sites = [(task, own) for task in tasks for own in plants_in(task.placed.passage, document, chance)]
    chosen = chance.sample(sites, min(each, len(sites)))
    return ((task, [plant for own, plant in chosen if own is task]) for task in tasks)


def without_values(key: str) -> AbstractContextManager[str]:
    return nullcontext("" if key.endswith("dimensions") else "only dimensions are measured")


def findings(task: Task, guard: Guard, plant: Plant | None = None) -> list[Finding]:
    """Those of the passage, or of the formula that is changed. One change at a time, since equations vote."""
    claims = check_passage(
        plant.into(task.placed.passage) if plant else task.placed.passage, task.options, guard
    ).claims
    return [own for own in claims if plant is None or own.item == plant.item]


def is_flagged(finding: Finding) -> bool:
    return finding.outcomes[0].verdict == Verdict.REFUTED


def by_dimensions(finding: Finding) -> bool:
    return any(own.check == "dimension" and own.verdict == Verdict.REFUTED for own in finding.outcomes)


def place_of(task: Task, item: int, offset: int, folder: Path) -> str:
    place = task.placed.place(item)
    assert place is not None
    return f"{place.source.path.relative_to(folder)}:{place.source.position(place.start + offset)[0]}"


def measure(task: Task, plants: list[Plant], folder: Path, guard: Guard, show_misses: bool) -> Counter[str]:
    before, counts = list(filter(is_flagged, findings(task, guard))), Counter[str]()
    for finding in filter(by_dimensions, before):
        counts["flags"] += 1
        print(f"flag  {place_of(task, finding.item, finding.sign, folder)}: {finding.outcomes[0].message}")
    for plant in (own for own in plants if all(own.item != finding.item for finding in before)):
        found = list(filter(is_flagged, findings(task, guard, plant)))
        counts.update({"planted": 1, "caught": bool(found), "by dimensions": any(map(by_dimensions, found))})
        if show_misses and not found:
            print(f"miss  {place_of(task, plant.item, plant.at, folder)}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("repositories", nargs="*", help="all, if none is named")
    parser.add_argument("--each", type=int, default=5, help="the most changes in one document")
    parser.add_argument("--seed", default="", help="any word; another chooses other changes")
    parser.add_argument("--misses", action="store_true", help="list the changes that were not caught")
    parser.add_argument("--no-values", action="store_true", help="skip the other checks, which is much quicker")
    options = parser.parse_args()
    guard: Guard = without_values if options.no_values else unguarded
    folder, total = options.folder.resolve(), Counter[str]()
    for path in documents_in(folder, options.repositories):
        for task, plants in sample(path, options.each, options.seed):
            total += measure(task, plants, folder, guard, options.misses)
    if not total["planted"]:
        parser.error(f"no document of these repositories is listed in {folder}, or none has an exponent to change")
    shares = (f"{total[key]} ({total[key] / total['planted']:.0%}) {key}" for key in ("caught", "by dimensions"))
    print(
        f"{total['planted']} changes: {', '.join(shares)}; {total['flags']} dimension flags on the untouched documents"
    )


if __name__ == "__main__":
    main()
