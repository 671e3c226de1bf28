"""Put each label on the side of its point where it covers the least."""

import numpy as np

from pta_core.maps.layout import Layout

_CELL, _LETTER, _LINE, _GAP = 3, 6.3, 12, 7  # in pixels
_SIDES = {
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "top center": (0, -1),
    "bottom center": (0, 1),
    "top right": (1, -1),
    "bottom right": (1, 1),
    "top left": (-1, -1),
    "bottom left": (-1, 1),
}
_BORDER = 200


def label_sides(layout: Layout, pixels_per_unit: float) -> list[str]:
    """Plotly's text positions for the nodes, and then for the arrows."""
    items = [(n.label, n.place) for n in layout.nodes] + [
        (a.reaction, a.place) for a in layout.arrows
    ]
    paths = [path for arrow in layout.arrows for _, path in arrow.branches]
    # An exchange's arrowhead lies beyond its square.
    paths += [2 * a.place - a.branches[0][1][:4] for a in layout.arrows if len(a.branches) == 1]
    lines = np.concatenate([np.linspace(path[:-1], path[1:], 6).ravel() for path in paths])
    places = np.array([place for _, place in items])
    corner, size = layout.extent

    def cell(place: np.ndarray) -> np.ndarray:
        return ((place - corner) * pixels_per_unit + _BORDER * (1 + 1j)) / _CELL

    far = cell(np.array(corner + size)) + _BORDER * (1 + 1j) / _CELL
    taken = np.zeros((int(far.real), int(far.imag)))

    def box(centre: complex, width: float, height: float) -> np.ndarray:
        half = complex(width, height) / (2 * _CELL)
        low, high = centre - half, centre + half
        return taken[round(low.real) : round(high.real), round(low.imag) : round(high.imag)]

    covered = np.array([cell(lines).real, cell(lines).imag], int).T
    taken[*covered.clip(0, np.array(taken.shape) - 1).T] = 1
    for centre in cell(places):
        box(centre, 12, 12)[:] = 3
    sides = []
    for (text, _), centre in zip(items, cell(places), strict=True):
        width = min(_LETTER * len(text), _BORDER - 2 * _GAP)
        boxes = {
            name: box(
                centre + complex(x * (_GAP + width / 2), y * (_GAP + _LINE / 2)) / _CELL,
                width,
                _LINE,
            )
            for name, (x, y) in _SIDES.items()
        }
        sides.append(min(boxes, key=lambda name: boxes[name].sum()))
        boxes[sides[-1]][:] = 3
    return sides
