"""`python -m slipcheck`."""

from slipcheck.cli.main import main

main()
