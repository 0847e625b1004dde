"""The checks behind the `expect` directives."""
