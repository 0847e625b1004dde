"""Runs of pieces into expression trees, with their alternative readings."""
