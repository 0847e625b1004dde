"""Speed, and the reasons for inconclusive claims, over a folder of real documents.

    python benchmarks/corpus.py FOLDER

If the folder has a `documents.txt`, only the files that it lists are checked.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any


def timed_check(folder: Path, paths: list[str], cache: str) -> tuple[dict[str, Any], float]:
    command = [sys.executable, "-P", "-m", "slipcheck", "check", "--format", "json", *paths]
    environment = {**os.environ, "SLIPCHECK_CACHE_DIR": cache}
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - started
    return json.loads(done.stdout), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    listing = folder / "documents.txt"
    paths = listing.read_text("utf-8").splitlines() if listing.exists() else ["."]
    with tempfile.TemporaryDirectory() as cache:
        (report, cold), (again, warm) = (timed_check(folder, paths, cache) for _ in range(2))
    claims = [(file["path"], claim) for file in report["files"] for claim in file["claims"]]
    for path, claim in claims:
        if claim["verdict"] == "refuted":
            print(f"{path}:{claim['line']}: {claim['message']}")
    undecided = (claim["message"] for _, claim in claims if claim["verdict"] == "inconclusive")
    for reason, count in Counter(re.sub(r"(`[^`]*`(, )?)+", "…", message) for message in undecided).most_common(25):
        print(f"{count:6}  {reason}")
    print(report["summary"])
    print(f"cold: {cold:.1f} s, {len(claims) / cold:.0f} claims a second")
    print(f"cached: {warm:.2f} s, {cold / warm:.0f} times faster, same report: {again == report}")


if __name__ == "__main__":
    main()
