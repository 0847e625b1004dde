"""Inner products in brackets."""
