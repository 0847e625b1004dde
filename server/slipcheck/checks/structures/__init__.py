"""The checks for index notation and for operators."""
