"""The tokens of a formula into chains of links, whose sides are runs of pieces with no meaning yet."""
