"""Slow, plain versions of both games, written from the rules texts alone.

The tests play them move by move beside the engines, so they must import nothing from `golf_envs`.
"""
