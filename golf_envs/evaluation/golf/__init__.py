"""Measures that only Golf has: bounds, the optimum and regret."""
