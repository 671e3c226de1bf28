"""Draws from truncated distributions, in JAX and safe in float32."""

import jax
import jax.numpy as jnp
from jax.scipy.special import ndtr, ndtri

_FAR_TAIL = -10.0  # ndtr underflows in float32 soon after this


def truncated_normal(uniform: jax.Array, lower: jax.Array, upper: jax.Array) -> jax.Array:
    """Turn uniform numbers into standard normal ones confined to [lower, upper]."""
    # The CDF keeps its precision in the lower tail only, so mirror the interval there.
    mirrored = lower + upper > 0
    lower, upper = jnp.where(mirrored, -upper, lower), jnp.where(mirrored, -lower, upper)
    below, through = ndtr(lower), ndtr(upper)
    central = ndtri(through - uniform * (through - below))
    # Far out, log CDF is linear in x² up to a term of order 1/x⁴.
    slope = 0.5 + 0.5 / jnp.maximum(upper**2, 1.0)
    mass = -jnp.expm1(slope * (upper**2 - lower**2))
    far = -jnp.sqrt(upper**2 - jnp.log1p(-uniform * mass) / slope)
    drawn = jnp.clip(jnp.where(upper < _FAR_TAIL, far, central), lower, upper)
    return jnp.where(mirrored, -drawn, drawn)


def redraw_chi_square(
    uniforms: jax.Array, current: jax.Array, dimensions: jax.Array, most: jax.Array
) -> jax.Array:
    """A Metropolis-Hastings step for a chi-square variable confined below `most`.

    The proposal is the Wilson-Hilferty normal approximation to its cube root, so nearly every
    step is an independent draw. `uniforms` has two rows. With no dimensions the result is 0.
    """
    k = jnp.maximum(dimensions, 1.0)
    mean, sd = 1 - 2 / (9 * k), jnp.sqrt(2 / (9 * k))

    def log_weight(root: jax.Array) -> jax.Array:
        return (1.5 * k - 1) * jnp.log(root) - k * root**3 / 2 + ((root - mean) / sd) ** 2 / 2

    highest = jnp.cbrt(jnp.maximum(most, 0.0) / k)
    proposed = mean + sd * truncated_normal(uniforms[0], -mean / sd, (highest - mean) / sd)
    accepted = jnp.log(uniforms[1]) < log_weight(proposed) - log_weight(jnp.cbrt(current / k))
    return jnp.where(dimensions > 0, jnp.where(accepted, k * proposed**3, current), 0.0)
