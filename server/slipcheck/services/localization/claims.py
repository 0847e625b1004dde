"""The claims of one document. A passage is checked only once one of its claims is asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from slipcheck.document.places import placed_passages
from slipcheck.engine.plan import Task
from slipcheck.engine.run import place_claim
from slipcheck.findings import Finding, Findings
from slipcheck.results import Claim
from slipcheck.services.localization.graph import Key
from slipcheck.sources.items import Item

DECORATION = re.compile(r"\\(?:hat|bar|tilde|widetilde|overline|vec|math[a-z]+|bm|boldsymbol|langle|left)\b")
LETTER = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")


class Placed(NamedTuple):
    task: Task
    finding: Finding
    claim: Claim

    @property
    def item(self) -> Item:
        return self.task.placed.passage.items[self.finding.item]

    @property
    def text(self) -> str:
        extent = self.finding.extent or self.finding.span
        return " ".join(self.item.text[extent.start : extent.end].replace("&", " ").split())

    @property
    def first_letter(self) -> str:
        return "".join(LETTER.findall(DECORATION.sub("", self.text))[:1])


@dataclass
class Claims:
    unchecked: list[Task]
    check: Callable[[Task], Findings]
    known: dict[Key, Placed] = field(default_factory=dict)

    @classmethod
    def around(cls, task: Task, check: Callable[[Task], Findings]) -> "Claims":
        """With the files of the document that were not asked about, too."""
        return cls([task._replace(placed=placed) for placed in placed_passages(task.placed.document)], check)

    def load(self, path: Path, line: int) -> None:
        for task in [own for own in self.unchecked if holds_line(own, path, line)]:
            self.unchecked = [own for own in self.unchecked if own is not task]
            for finding in self.check(task).claims:
                if place := task.placed.place(finding.item):
                    claim = place_claim(task, finding)
                    self.known.setdefault(
                        Key(place.source.path, claim.line, claim.column), Placed(task, finding, claim)
                    )

    def claim_at(self, key: Key) -> Claim | None:
        if key not in self.known:
            self.load(key.path, key.line)
        return self.known[key].claim if key in self.known else None


def holds_line(task: Task, path: Path, line: int) -> bool:
    if path not in task.placed.block.files:
        return False
    first, last = task.placed.ends
    is_after = first.source.path != path or first.source.position(first.start)[0] <= line
    return is_after and (last.source.path != path or line <= last.source.position(last.start + len(last.item.text))[0])
