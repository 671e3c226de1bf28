"""Linear algebra, chain diagnostics and JAX set-up. No biology."""
