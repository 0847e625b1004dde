"""Trees and facts into a problem that `numeric` can evaluate."""
