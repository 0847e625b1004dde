"""Files into items: formulas, directives and boundaries, each with the prose before it. Knows no mathematics."""
