"""Kargo's agents and networks."""
