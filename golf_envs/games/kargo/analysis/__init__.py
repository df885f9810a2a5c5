"""Measures and events that only Kargo has."""
