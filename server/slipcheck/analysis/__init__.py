"""Projects, scheduling, the cache and worker processes."""
