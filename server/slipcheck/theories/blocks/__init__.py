"""Matrices whose entries are matrices, and the prime that transposes."""
