"""Operators that do not commute, kets and Pauli matrices."""
