"""Golf solitaire, alone and as a match."""
