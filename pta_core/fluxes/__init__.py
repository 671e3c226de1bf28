"""Uniform sampling of flux polytopes in JAX: one orthant after another, or the whole space."""
