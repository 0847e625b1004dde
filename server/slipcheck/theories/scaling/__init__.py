"""How a quantity with a known formula scales with some of its symbols, as in `T \\propto a^{3/2}`."""
