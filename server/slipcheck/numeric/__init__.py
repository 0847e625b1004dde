"""Evaluates a problem at the points of a random model. Knows no notation and no prose."""
