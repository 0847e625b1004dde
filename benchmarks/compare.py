"""What changed between two builds: every claim whose verdict differs, and the count of each kind of change.

    slipcheck check --format json DOCUMENTS > before.json     # with one build, and then with the other
    python benchmarks/compare.py before.json after.json

The exit status is 1 if anything changed.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

ABSENT = {"verdict": "absent", "message": ""}


def claims_of(report: Path) -> dict[tuple[str, int, int], dict[str, Any]]:
    files = json.loads(report.read_text("utf-8"))["files"]
    return {(file["path"], claim["line"], claim["column"]): claim for file in files for claim in file["claims"]}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--verdict", help="list only the claims that gain or lose this verdict")
    parser.add_argument("--details", action="store_true", help="also list claims that differ in any other field")
    options = parser.parse_args()
    before, after, changes = claims_of(options.before), claims_of(options.after), Counter[str]()
    for place in sorted(before.keys() | after.keys()):
        old, new = before.get(place, ABSENT), after.get(place, ABSENT)
        if old["verdict"] == new["verdict"] and (old == new or not options.details):
            continue
        change = f"{old['verdict']} -> {new['verdict']}"
        changes[change] += 1
        if options.verdict in (None, old["verdict"], new["verdict"]):
            print("{}:{}:{}:".format(*place), f"{change}\n  - {old['message']}\n  + {new['message']}")
    for change, count in changes.most_common():
        print(f"{count:6}  {change}")
    print(f"{changes.total()} of {len(after)} claims changed")
    return int(bool(changes))


if __name__ == "__main__":
    sys.exit(main())
