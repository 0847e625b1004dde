"""What is built on the engine: certificates, localization and single questions."""
