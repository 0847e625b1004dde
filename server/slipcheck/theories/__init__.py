"""Notations that plug in through `slipcheck.theory`, a folder each."""
