"""Kargo."""
