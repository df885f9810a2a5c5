"""Solvers for Golf, with the stock known and with it hidden."""

from golf_envs.games.golf.solvers.hidden_stock import OptimalValues, optimal_values
from golf_envs.games.golf.solvers.known_stock import Solution, solve

__all__ = ["OptimalValues", "Solution", "optimal_values", "solve"]
