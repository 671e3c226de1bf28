"""A map as geometry. A point is the complex number x + iy, with y running down the page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

_ALONG = np.linspace(0, 1, 9)


@dataclass(frozen=True)
class Node:
    metabolite: str
    label: str
    place: complex
    minor: bool = False


@dataclass(frozen=True, eq=False)
class Arrow:
    reaction: str
    place: complex
    branches: list[tuple[int, np.ndarray]]  # -1 or +1 as in the equation, and a path to its node


@dataclass(frozen=True, eq=False)
class Layout:
    nodes: list[Node]
    arrows: list[Arrow]
    captions: Sequence[tuple[str, complex]] = ()

    @cached_property
    def extent(self) -> tuple[complex, complex]:
        """The top left corner of all that is drawn, and the size."""
        paths = [path for arrow in self.arrows for _, path in arrow.branches]
        marks = [*(node.place for node in self.nodes), *(arrow.place for arrow in self.arrows)]
        points = np.concatenate([*paths, marks, [place for _, place in self.captions]])
        corner = complex(points.real.min(), points.imag.min())
        return corner, complex(points.real.max(), points.imag.max()) - corner


def bezier(start: complex, first: complex, second: complex, end: complex) -> np.ndarray:
    t, s = _ALONG, 1 - _ALONG
    return s**3 * start + 3 * s**2 * t * first + 3 * s * t**2 * second + t**3 * end


def curved_arrow(reaction: str, place: complex, ends: Sequence[tuple[int, complex]]) -> Arrow:
    """Branches that leave `place` along the line from the substrates to the products."""
    before, after = (np.mean([z for own, z in ends if own == side] or [place]) for side in (-1, 1))
    axis = (after - before) / (abs(after - before) or 1.0)
    branches = []
    for side, end in ends:
        bend = complex(place + side * axis * 0.4 * abs(end - place))
        branches.append((side, bezier(place, bend, (bend + end) / 2, end)))
    return Arrow(reaction, place, branches)
