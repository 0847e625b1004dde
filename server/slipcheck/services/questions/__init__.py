"""Worker jobs that answer one question of an editor, a report or a command."""
