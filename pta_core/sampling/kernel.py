"""The hit-and-run transition. Pure JAX, float32, the same code on every device.

All chains take the same direction at a step, and each makes its own exact draw on its line.
Directions are sparse in ΔrG', so they are stored as chunks of a few rows each, and a step
costs what its direction touches.
"""

from functools import partial, reduce
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax

from pta_core.numerics.truncated import redraw_chi_square, truncated_normal

BLOCK = 32  # steps that share one call of the random generator
WORD = 32  # signs packed into one integer
_CANDIDATES = 4
_INSIDE = 1 - 1e-5  # keeps rounding from carrying a chain through a wall


class Target(NamedTuple):
    """N(0, I) for m, with ΔrG' = mean + root @ m. The reversible reactions' rows come first."""

    mean: jax.Array  # (rows,); padding rows have mean 1 and root 0
    root: jax.Array  # (rows, q)
    fixed_signs: jax.Array  # (rows,) flux signs; 0 where either will do
    squared_radius: jax.Array
    hidden_dimensions: jax.Array  # those of the full space that ΔrG' does not depend on


class Moves(NamedTuple):
    directions: jax.Array  # (moves, q), unit length
    # Move i's chunks: one-way rows from chunks[i, 0], reversible from [i, 1], ending at [i, 2].
    chunks: jax.Array
    rows: jax.Array  # (chunks, width)
    slopes: jax.Array  # (chunks, width): the change in ΔrG' per unit step
    clause_chunks: jax.Array  # (moves, 2): the clauses that move i could break
    clause_masks: jax.Array  # (clause chunks, width, words): the signs that a clause names
    clause_bits: jax.Array  # likewise: 1 where it names the forward direction
    schedule: jax.Array  # (blocks, BLOCK): the moves of one sweep
    crosses: jax.Array  # (blocks, BLOCK): whether that step may change orthant
    n_blocks: jax.Array


class Chains(NamedTuple):
    position: jax.Array  # (chains, q)
    hidden: jax.Array  # (chains,) squared length of m in the hidden dimensions


class _Walk(NamedTuple):
    position: jax.Array
    drg: jax.Array  # (rows, chains)
    forward: jax.Array  # (words, chains): a bit for each reversible reaction
    room: jax.Array  # squared radius not yet used


@jax.jit
def advance(key: jax.Array, chains: Chains, target: Target, moves: Moves, n_sweeps: int) -> Chains:
    """Run every chain through the schedule `n_sweeps` times."""
    return lax.fori_loop(
        0,
        n_sweeps,
        lambda i, state: _sweep(jax.random.fold_in(key, i), state, target, moves),
        chains,
    )


def _sweep(key: jax.Array, chains: Chains, target: Target, moves: Moves) -> Chains:
    n_chains = len(chains.hidden)

    def block(index: jax.Array, state: tuple[_Walk, jax.Array]) -> tuple[_Walk, jax.Array]:
        walk, hidden = state
        shape = (BLOCK + 1, _CANDIDATES + 1, n_chains)
        uniforms = jax.random.uniform(jax.random.fold_in(key, index), shape, jnp.float32)
        most = hidden + walk.room
        hidden = redraw_chi_square(uniforms[-1, :2], hidden, target.hidden_dimensions, most)
        steps = (moves.schedule[index], moves.crosses[index], uniforms[:-1])
        walk, _ = lax.scan(partial(_step, moves), walk._replace(room=most - hidden), steps)
        return walk, hidden

    room = target.squared_radius - chains.hidden - (chains.position**2).sum(axis=1)
    drg = _energies(target, chains.position)
    forward = _packed(jnp.arange(len(drg)), drg < 0, moves.clause_masks.shape[-1])
    walk = _Walk(chains.position, drg, forward, room)
    walk, hidden = lax.fori_loop(0, moves.n_blocks, block, (walk, chains.hidden))
    # The running energies gather rounding error. Where it changed a sign, undo the sweep.
    drg = _energies(target, walk.position)
    sound = ((drg * walk.drg > 0) & (drg * target.fixed_signs[:, None] <= 0)).all(axis=0)
    return Chains(
        jnp.where(sound[:, None], walk.position, chains.position),
        jnp.where(sound, hidden, chains.hidden),
    )


def _energies(target: Target, position: jax.Array) -> jax.Array:
    return target.mean[:, None] + jnp.matmul(target.root, position.T, precision="highest")


def _step(
    moves: Moves, walk: _Walk, step: tuple[jax.Array, jax.Array, jax.Array]
) -> tuple[_Walk, None]:
    move, crosses, uniforms = step
    direction = moves.directions[move]
    first, first_reversible, end = moves.chunks[move]
    # Along the line the target is a standard normal, and the chain now sits at `here`.
    here = jnp.matmul(walk.position, direction, precision="highest")
    reach = jnp.sqrt(jnp.maximum(walk.room, 0.0) + here**2)

    def draw(uniform: jax.Array, nearest: jax.Array) -> jax.Array:
        lower = jnp.maximum(here - _INSIDE / nearest[0], -reach)
        upper = jnp.minimum(here + _INSIDE / nearest[1], reach)
        return truncated_normal(uniform, lower, upper) - here

    def meet_walls(chunk: jax.Array, nearest: jax.Array) -> jax.Array:
        """`nearest` holds the inverse distances to the closest walls behind and ahead."""
        closing = moves.slopes[chunk][:, None] / _rows(walk.drg, moves.rows[chunk])
        return jnp.maximum(nearest, jnp.stack([closing.max(axis=0), -closing.min(axis=0)]))

    one_way = lax.fori_loop(
        first, first_reversible, meet_walls, jnp.full((2, len(here)), 1e-9, here.dtype)
    )
    within = draw(uniforms[0], lax.fori_loop(first_reversible, end, meet_walls, one_way))

    def cross() -> tuple[jax.Array, jax.Array]:
        # The chance that no candidate is allowed is the same from every point of the line,
        # so falling back on the draw within the orthant keeps the target.
        def consider(
            chosen: tuple[jax.Array, jax.Array], uniform: jax.Array
        ) -> tuple[tuple[jax.Array, jax.Array], None]:
            candidate = draw(uniform, one_way)
            forward = _forward_after(moves, move, walk, candidate)
            allowed = _breaks_no_clause(moves, move, forward)
            return jax.tree.map(partial(jnp.where, allowed), (candidate, forward), chosen), None

        return lax.scan(consider, (within, walk.forward), uniforms[1:])[0]

    distance, forward = lax.cond(crosses, cross, lambda: (within, walk.forward))

    def shift(chunk: jax.Array, drg: jax.Array) -> jax.Array:
        change = moves.slopes[chunk][:, None] * distance
        return drg.at[moves.rows[chunk]].add(change, mode="promise_in_bounds")

    moved = _Walk(
        walk.position + distance[:, None] * direction,
        lax.fori_loop(first, end, shift, walk.drg),
        forward,
        walk.room - distance * (2 * here + distance),
    )
    return moved, None


def _forward_after(moves: Moves, move: jax.Array, walk: _Walk, distance: jax.Array) -> jax.Array:
    def turn(chunk: jax.Array, forward: jax.Array) -> jax.Array:
        before = _rows(walk.drg, moves.rows[chunk])
        turned = (before < 0) != (before + moves.slopes[chunk][:, None] * distance < 0)
        return forward ^ _packed(moves.rows[chunk], turned, len(forward))

    return lax.fori_loop(moves.chunks[move, 1], moves.chunks[move, 2], turn, walk.forward)


def _breaks_no_clause(moves: Moves, move: jax.Array, forward: jax.Array) -> jax.Array:
    def check(chunk: jax.Array, least: jax.Array) -> jax.Array:
        masks, bits = moves.clause_masks[chunk][..., None], moves.clause_bits[chunk][..., None]
        differing = reduce(
            jnp.bitwise_or, [(word & masks[:, i]) ^ bits[:, i] for i, word in enumerate(forward)]
        )
        return jnp.minimum(least, differing.min(axis=0))

    first, end = moves.clause_chunks[move]
    return lax.fori_loop(first, end, check, jnp.ones_like(forward[0])) != 0


def _packed(rows: jax.Array, flags: jax.Array, n_words: int) -> jax.Array:
    """Set bit number `rows[i]` wherever `flags[i]` is true. Gives (words, chains)."""
    bit = jnp.uint32(1) << (rows % WORD).astype(jnp.uint32)
    bits = jnp.where(rows[:, None] // WORD == jnp.arange(n_words), bit[:, None], 0)
    return jnp.where(flags[:, None], bits[:, :, None], 0).sum(axis=0, dtype=jnp.uint32)


def _rows(matrix: jax.Array, rows: jax.Array) -> jax.Array:
    return matrix.at[rows].get(mode="promise_in_bounds")
