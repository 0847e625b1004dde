"""LaTeX as a file format: tokens, macros, packages and includes."""
