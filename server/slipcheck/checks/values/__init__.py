"""The value checks for equations and inequalities between numbers."""
