"""Policy networks. Each forward pass is written once, and runs on NumPy or on torch."""
