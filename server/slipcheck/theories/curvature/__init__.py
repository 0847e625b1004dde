"""Christoffel symbols and curvature of a metric that the text states."""
