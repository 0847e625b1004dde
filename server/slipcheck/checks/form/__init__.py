"""Slips that need no value, and so show in definitions and laws too, and in formulas that cannot be read."""
