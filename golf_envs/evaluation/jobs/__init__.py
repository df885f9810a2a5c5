"""Cutting work into parts, running them on workers, and resuming an interrupted run."""
