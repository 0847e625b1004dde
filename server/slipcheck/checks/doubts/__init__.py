"""Signs that a failing claim may be no slip."""
