"""Golf's cards and table as pictures."""
