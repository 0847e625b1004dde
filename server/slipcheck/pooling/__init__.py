"""Group testing over an abstract verifier. Knows no LaTeX."""
