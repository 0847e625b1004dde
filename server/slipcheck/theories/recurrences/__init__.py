"""Closed forms, which are checked against the recurrence and the first values that the text gave."""
