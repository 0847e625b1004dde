"""Derivatives by vectors, by matrices and by a variance, as statistics and optimization write them."""
