"""Quantities with units: they are read as one factor, and compared by their values in SI."""
