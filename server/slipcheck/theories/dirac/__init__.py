"""Dirac's matrices: products, traces, contractions and slashes."""
