"""Notation whose meaning we need not know to check a step inside it: integrals over regions, and optima."""
