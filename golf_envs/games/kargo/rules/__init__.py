"""Kargo, the card game of golf."""
