"""What only Golf has: bounds, the optimum, regret and exact labels."""
