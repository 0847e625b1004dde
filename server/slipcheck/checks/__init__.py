"""A folder for each kind of check, and what they share: trials, the repair search and the weighing of evidence."""
