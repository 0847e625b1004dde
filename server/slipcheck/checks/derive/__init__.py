"""Results that follow from the equations before them by an operation, whether or not the text names it."""
