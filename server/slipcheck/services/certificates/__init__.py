"""Writing certificates and replaying them."""
