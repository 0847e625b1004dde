"""The seams that docs/architecture.md promises."""

import ast
import re
import sys
import tomllib
from types import SimpleNamespace

import pytest

from slipcheck import theory
from slipcheck.decide import verdicts
from slipcheck.decide.wording import SENTENCE_FILES, SENTENCES
from slipcheck.engine.examine import examine_alone
from slipcheck.expr import tree
from slipcheck.languages import LANGUAGES
from slipcheck.results import Verdict
from support import CASE_FILES, REPOSITORY, cases_in, check, unmarked

SOURCE = REPOSITORY / "server" / "slipcheck"


def test_only_decide_refutes_a_claim(monkeypatch):
    wrong = [lines for path in CASE_FILES for _, lines in cases_in(path)[::6] if "%=> refuted" in "".join(lines)]

    def rules():
        return {claim.rule for lines in wrong for claim in check(unmarked(lines)).claims if claim.verdict == "refuted"}

    assert len(rules()) >= 7
    monkeypatch.setattr(verdicts, "verdict_of", lambda *_: Verdict.INCONCLUSIVE)
    assert not rules()


def test_every_remark_has_a_sentence():
    trees = (ast.parse(path.read_text("utf-8")) for path in SOURCE.rglob("*.py"))
    calls = (node for own in trees for node in ast.walk(own) if isinstance(node, ast.Call))
    first = (call.args[0] for call in calls if getattr(call.func, "id", "") in ("remark", "imposed") and call.args)
    names = {node.value for node in first if isinstance(node, ast.Constant)}
    assert len(names) > 100
    assert names <= SENTENCES.keys()


def test_no_theory_rewords_the_sentence_of_another():
    assert sum(len(tomllib.loads(path.read_text("utf-8"))) for path in SENTENCE_FILES) == len(SENTENCES)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_known_keys_and_valid_patterns(language):
    for table, entries in LANGUAGES[language].items():
        assert entries.keys() <= LANGUAGES["en"][table].keys()
        for patterns in entries.values():
            assert isinstance(patterns, list)
            assert not re.compile("|".join(patterns)).fullmatch("")


def test_a_theory_needs_one_line_in_the_registry(monkeypatch, request):
    def read_dozen(reader, piece, cursor):
        return tree.number(12) if piece.text == r"\Xi" else None

    hooks = SimpleNamespace(THEORY=theory.Theory(read_factor=read_dozen))
    assert check(r"\[ 3 \cdot 4 = \Xi \]").claims[0].verdict != "verified"
    monkeypatch.setitem(sys.modules, "dozens.hooks", hooks)
    monkeypatch.setattr(theory, "INSTALLED", ("dozens", *theory.INSTALLED))
    for remembered in (theory.theories, examine_alone):
        remembered.cache_clear()
        request.addfinalizer(remembered.cache_clear)
    assert check(r"\[ 2 \cdot 6 = \Xi \]").claims[0].verdict == "verified"
