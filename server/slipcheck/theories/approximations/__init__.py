"""Approximations with no order term, which are checked in the limit that the text states or that trying finds."""
