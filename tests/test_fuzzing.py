"""A quick, seeded run of `benchmarks/fuzz.py`, on the marked cases set in every format."""

import json
import random
import runpy

import pytest

from support import CASE_FILES, REPOSITORY, cases_in, unmarked

FUZZ = runpy.run_path(str(REPOSITORY / "benchmarks" / "fuzz.py"))
TEXTS = [unmarked(lines) for path in CASE_FILES for _, lines in cases_in(path)]
MACROS = r"\newcommand{\pair}[2][a]{(#1 + #2)} \def\twice#1{#1 #1} \let\same\pair $\twice{\same{b}} = 1$" + "\n"


def in_dollars(text):
    return text.replace(r"\[", "$$").replace(r"\]", "$$")


SETTINGS = {
    ".tex": lambda text: MACROS + text,
    ".Rnw": lambda text: f"<<echo=FALSE>>=\nx <- 1\n@\n{text}",
    ".md": lambda text: f"---\nmath:\n  '\\R': 'x'\n---\n# A\n```{{math}}\na = b\n```\n> {in_dollars(text)}",
    ".rst": lambda text: ".. math::\n   :label: a\n\n   a = b\n\n:math:`1 = 1`\n" + in_dollars(text),
    ".ipynb": lambda text: json.dumps({"cells": [{"cell_type": "markdown", "source": [in_dollars(text)]}]}, indent=1),
}


@pytest.mark.parametrize("suffix", SETTINGS)
def test_no_mutated_file_crashes_a_reader(suffix):
    rng = random.Random(suffix)
    for text in rng.sample(TEXTS, 60):
        FUZZ["exercise"](FUZZ["mutated"](SETTINGS[suffix](text), rng, rng.randint(1, 6)), suffix, read_only=True)


def test_no_mutated_case_crashes_a_check():
    rng = random.Random(0)
    for text in rng.sample(TEXTS, 40):
        FUZZ["exercise"](FUZZ["mutated"](text, rng, rng.randint(1, 3)), ".tex")
