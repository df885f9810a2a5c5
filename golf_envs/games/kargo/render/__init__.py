"""Kargo's cards, fairway and table as pictures."""
