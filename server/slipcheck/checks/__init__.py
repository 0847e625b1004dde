"""One module for each kind of check, the repair search, and the weighing of evidence."""
