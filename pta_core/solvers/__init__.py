"""Thin wrappers of the optimisation libraries. No biology."""
