"""The `golf-envs` command: one module a subcommand."""
