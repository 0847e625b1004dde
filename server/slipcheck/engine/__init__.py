"""Plans the work, runs it in workers, and caches what they find."""
