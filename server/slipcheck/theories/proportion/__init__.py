"""Equality up to a constant: a factor, as in `\\propto`, or a term, as in "+ const"."""
