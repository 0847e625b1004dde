"""The grammar, the expression tree, alternative readings and the table of functions."""
