"""Means, variances, events, densities and named distributions."""
