"""The Gymnasium, vector and PettingZoo faces of both games."""
