"""Sums over the entries of a vector that the claim also has whole."""
