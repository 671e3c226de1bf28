"""Run the search for the mode from start to end."""

import numpy as np

from pta_core.progress import Monitor
from pta_core.thermo.consistency import Consistency
from pta_core.thermo.orthants import Orthants
from pta_core.thermo.pmo import ModeSearch
from pta_core.thermo.space import Space

_FIRST_DIVE_NODES = 400
_IMPROVING_NODES = 300


def find_state(space: Space, orthants: Orthants, monitor: Monitor) -> ModeSearch | None:
    """A search that holds a good state, found with no regard to the clock, so repeatably.

    None where no directions are consistent. The state lies outside the confidence region only if
    all do. Call `prove` on the search to reach the mode.
    """
    task = "looking for a feasible state"
    monitor.report("Looking for the most probable state")
    search = ModeSearch(space, orthants)
    search.dive(monitor, _FIRST_DIVE_NODES)
    if not search.best and not search.finished:
        # Depth-first search cannot tell a deep conflict from bad luck. Learning can.
        nothing = np.zeros(len(space.drg_mean), bool)
        if plan := Consistency(space, nothing, nothing).solve(monitor):
            search.offer(plan.signs[orthants.reversible])
    if not search.best:
        return None
    search.prove(monitor, space.squared_radius, most_nodes=search.n_nodes + _IMPROVING_NODES)
    if search.best.objective > space.squared_radius:
        search.prove(monitor, space.squared_radius, good_enough=space.squared_radius)
        if search.bound <= space.squared_radius < search.best.objective and not search.finished:
            monitor.check(task)
    return search
