"""The command that is Golf's own."""
