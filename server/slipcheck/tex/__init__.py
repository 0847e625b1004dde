"""Files, roots, tokens and macros: formulas and prose with source spans. Knows no mathematics."""
