"""What the text has said so far: passages, scopes, and the step that a check is given."""
