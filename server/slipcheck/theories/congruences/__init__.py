"""Congruences and remainders, which are decided in whole numbers."""
