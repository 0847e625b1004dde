"""A rule as a Markdown page, which also reads well on a terminal."""

import textwrap

from slipcheck.rules import RULES, SILENCING, Rule

WIDTH = 80
LANGUAGES = {"toml": "toml", "py": "python"}


def rule_page(rule: Rule) -> str:
    parts = [
        f"# {rule.name}",
        f"{rule.summary}.",
        _fill(rule.meaning),
        f"## Wrong\n\n```latex\n{rule.wrong}\n```",
        f"## Right\n\n```latex\n{rule.right}\n```",
        *(f"With this `{name}`:\n\n```{LANGUAGES[name.rpartition('.')[2]]}\n{text}\n```" for name, text in rule.files),
        "## When the flag may be wrong",
        "\n".join(_fill(caveat, "- ") for caveat in rule.caveats),
        _fill(SILENCING),
    ]
    return "\n\n".join(parts) + "\n"


def rule_list() -> str:
    width = max(map(len, RULES))
    return "".join(f"{rule.name:{width}}  {rule.summary}\n" for rule in RULES.values())


def documentation() -> dict[str, str]:
    """The files of docs/rules, by name."""
    rows = "".join(f"| [`{rule.name}`]({rule.name}.md) | {rule.summary} |\n" for rule in RULES.values())
    index = (
        "# Rules\n\nEach refuted claim names one rule. `slipcheck explain RULE` prints its page.\n\n"
        f"| Rule | Meaning |\n|---|---|\n{rows}\n"
        "These pages are generated from `server/slipcheck/rules.py` by `python tests/test_report_rules.py`.\n"
    )
    return {"README.md": index} | {f"{rule.name}.md": rule_page(rule) for rule in RULES.values()}


def _fill(text: str, bullet: str = "") -> str:
    """Code is kept on one line, so that it can be copied."""
    glued = "`".join(part.replace(" ", "\0") if at % 2 else part for at, part in enumerate(text.split("`")))
    wrapper = textwrap.TextWrapper(WIDTH, break_long_words=False, break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = bullet, " " * len(bullet)
    return wrapper.fill(glued).replace("\0", " ")
