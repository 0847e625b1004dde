"""Rows into chains and claims; directives and prose into candidate facts."""
