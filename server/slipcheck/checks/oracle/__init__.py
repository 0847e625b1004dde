"""The comparison of a formula with a program that never saw it."""
