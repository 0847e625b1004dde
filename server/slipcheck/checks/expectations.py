"""Not decided here yet."""

from slipcheck.checks.account import Account, Review


def review(account: Account) -> Review:
    return Review()
