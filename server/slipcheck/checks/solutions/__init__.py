"""The check of a formula that is presented as the solution of a differential equation."""
