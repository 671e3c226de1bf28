"""Thermodynamic sampling (TFS) in JAX."""
