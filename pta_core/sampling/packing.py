"""Lay the space, directions and clauses out as the kernel's arrays.

Lengths are rounded up, so that every round of warm-up reuses one compiled kernel.
"""

from typing import Any

import numpy as np
from scipy import sparse

from pta_core.numerics.arrays import Indices, Mask
from pta_core.sampling.kernel import BLOCK, WORD, Moves, Target
from pta_core.sampling.reduced import ReducedSpace


class Packer:
    def __init__(self, space: ReducedSpace, chunk_width: int) -> None:
        self._space, self._width = space, chunk_width
        signs = space.orthants.fixed_signs
        self._n_reversible = len(space.orthants.reversible)
        self._order = np.argsort(signs != 0, kind="stable")
        self._n_words = self._n_reversible // WORD + 1
        self._n_rows = _round_up(max(len(signs) + 1, self._n_words * WORD), 64)
        self.n_dimensions = _round_up(space.n_dimensions, 8)

    def target(self) -> Target:
        space, order = self._space, self._order
        arrays: dict[str, Any] = {
            "mean": _padded(space.mean[order], self._n_rows, np.float32, fill=1),
            "root": _padded(self.widen(space.root[order]), self._n_rows, np.float32),
            "fixed_signs": _padded(space.orthants.fixed_signs[order], self._n_rows, np.float32),
            "squared_radius": np.float32(space.full.squared_radius),
            "hidden_dimensions": np.float32(space.hidden_dimensions),
        }
        return Target(**arrays)

    def widen(self, vectors: np.ndarray) -> Any:
        """Pad positions or directions to the kernel's number of dimensions."""
        return _padded(vectors.T, self.n_dimensions, np.float32).T.copy()

    def moves(self, changes: sparse.csr_array, schedule: Indices, crosses: Mask) -> Moves:
        """Pack directions, given as rows of changes in ΔrG', with the clauses known now."""
        directions = self._space.displacement(changes)
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        slopes = sparse.csr_array(changes.multiply(1 / lengths))[:, self._order]
        slopes.sort_indices()
        move = np.repeat(np.arange(len(lengths)), np.diff(slopes.indptr))
        # The stable sort puts each move's one-way rows before its reversible ones.
        group = 2 * move + (slopes.indices < self._n_reversible)
        entries = np.argsort(group, kind="stable")
        starts, slots = self._chunked(np.bincount(group, minlength=2 * len(lengths)))
        rows = np.full((self._capacity(starts[-1], 32), self._width), self._n_rows - 1, np.int32)
        values = np.zeros(rows.shape, np.float32)
        rows.flat[slots], values.flat[slots] = slopes.indices[entries], slopes.data[entries]
        n_moves = self._capacity(len(lengths), 4)
        n_blocks = -(-len(schedule) // BLOCK)
        capacity = self._capacity(n_blocks, 1)
        chunks = np.column_stack([starts[:-1:2], starts[1::2], starts[2::2]])
        clause_chunks, masks, bits = self._clauses(slopes[:, : self._n_reversible])
        arrays: dict[str, Any] = {
            "directions": _padded(self.widen(directions / lengths), n_moves, np.float32),
            "chunks": _padded(chunks, n_moves, np.int32),
            "rows": rows,
            "slopes": values,
            "clause_chunks": _padded(clause_chunks, n_moves, np.int32),
            "clause_masks": masks,
            "clause_bits": bits,
            "schedule": np.resize(schedule, (capacity, BLOCK)).astype(np.int32),
            "crosses": np.resize(crosses, (capacity, BLOCK)),
            "n_blocks": np.int32(n_blocks),
        }
        return Moves(**arrays)

    def _clauses(self, slopes: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        clauses = self._space.orthants.clauses.rows
        at_risk = sparse.csr_array(abs(slopes) @ sparse.csr_array(np.abs(clauses.T)))
        starts, slots = self._chunked(np.diff(at_risk.indptr))
        shape = (self._capacity(starts[-1], 64), self._width, self._n_words)
        # Padding asks for a bit that its mask hides, so it is never matched.
        masks, bits = np.zeros(shape, np.uint32), np.ones(shape, np.uint32)
        masks.reshape(-1, self._n_words)[slots] = self._words(clauses != 0)[at_risk.indices]
        bits.reshape(-1, self._n_words)[slots] = self._words(clauses > 0)[at_risk.indices]
        return np.column_stack([starts[:-1], starts[1:]]), masks, bits

    def _words(self, flags: Mask) -> np.ndarray:
        wide: Mask = np.pad(flags, ((0, 0), (0, self._n_words * WORD - flags.shape[1])))
        return np.packbits(wide, axis=1, bitorder="little").view("<u4")

    def _chunked(self, sizes: Indices) -> tuple[Indices, Indices]:
        """Start each group on a new chunk. Return its first chunk, and each entry's flat slot."""
        starts = np.concatenate([[0], np.cumsum(-(-sizes // self._width))])
        gaps = starts[:-1] * self._width - (np.cumsum(sizes) - sizes)
        return starts, np.arange(sizes.sum()) + np.repeat(gaps, sizes)

    def _capacity(self, needed: int, per_row: int) -> int:
        capacity = per_row * self._n_rows
        while capacity < needed:
            capacity *= 4
        return capacity


def _round_up(size: int, multiple: int) -> int:
    return max(-(-size // multiple), 1) * multiple


def _padded(array: np.ndarray, length: int, dtype: type, fill: int = 0) -> Any:
    padded: np.ndarray = np.full((length, *array.shape[1:]), fill, dtype)
    padded[: len(array)] = array
    return padded
