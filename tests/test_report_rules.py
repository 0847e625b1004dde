"""The rules' examples and pages. Run this file as a script to write the pages."""

import sys

import pytest

from slipcheck.report.rule_pages import documentation
from slipcheck.rules import RULES
from support import FORM_RULES, REPOSITORY, check_files

PAGES = REPOSITORY / "docs" / "rules"


def claims_of(rule, example, folder):
    for name, text in rule.files:
        (folder / name).write_text(text.replace('"python3"', f"'{sys.executable}'"), "utf-8")
    (folder / "example.tex").write_text(example + "\n", "utf-8")
    report = check_files([folder / "example.tex"], allow_run=True)
    assert [problem for file in report.files for problem in file.problems] == []
    return report.files[0].claims


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_the_wrong_example_breaks_its_rule(rule, tmp_path):
    claims = claims_of(rule, rule.wrong, tmp_path)
    assert {claim.rule for claim in claims if claim.verdict == "refuted"} == {rule.name}


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_the_right_example_passes_a_check(rule, tmp_path):
    verdicts = {check.verdict for claim in claims_of(rule, rule.right, tmp_path) for check in claim.checks}
    assert ("given" if rule.name in FORM_RULES else "verified") in verdicts
    assert "refuted" not in verdicts


def test_the_pages_are_current():
    written = {path.name: path.read_text("utf-8") for path in PAGES.iterdir()}
    assert written == documentation(), "run `python tests/test_report_rules.py`"


if __name__ == "__main__":
    PAGES.mkdir(parents=True, exist_ok=True)
    for name, text in documentation().items():
        (PAGES / name).write_text(text, "utf-8", newline="\n")
