"""Training with Stable-Baselines3. Nothing else in the package imports torch."""
