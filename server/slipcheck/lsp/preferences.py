"""The editor's settings. Those of a project are in `slipcheck.toml`, and are shared with the command line."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from slipcheck.settings import TEXT, Rule

SEVERITIES = ("error", "warning", "information", "hint", "off")
SWITCH: Rule = ("true or false", lambda value: isinstance(value, bool))
LEVELS: Rule = (
    f"a table from rule names to one of {', '.join(SEVERITIES)}",
    lambda value: value == [] or (isinstance(value, dict) and all(level in SEVERITIES for level in value.values())),
)
KEYS: dict[str, tuple[str, Rule]] = {
    "checkOn": ("check_on", ("`type` or `save`", lambda value: value in ("type", "save"))),
    "inlayHints": ("inlay_hints", SWITCH),
    "codeLens": ("code_lens", SWITCH),
    "suspects": ("suspects", SWITCH),
    "severity": ("severity", LEVELS),
    "verifier": ("verifier", TEXT),
}
# These belong to the client, or count only when the server starts.
START_KEYS = ("path", "allowRun", "trace")


@dataclass(frozen=True)
class Preferences:
    check_on: str = "type"
    inlay_hints: bool = True
    code_lens: bool = True
    suspects: bool = False
    severity: Mapping[str, str] = field(default_factory=dict)
    verifier: str = ""


def read_preferences(table: Mapping[str, Any]) -> tuple[Preferences, list[str]]:
    """A bad setting is named and left at its default."""
    chosen, problems = {}, []
    for key, value in table.items():
        if key in KEYS:
            name, (wanted, accepts) = KEYS[key]
            if not accepts(value):
                problems.append(f"the setting `{key}` must be {wanted}")
            elif value != []:  # Lua sends an empty table as an array.
                chosen[name] = value
        elif key not in START_KEYS:
            problems.append(f"unknown setting `{key}`; choose from {', '.join(KEYS)}")
    return Preferences(**chosen), problems
