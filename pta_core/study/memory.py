"""Work that one assessment saves the next, after an edit."""

import hashlib
from dataclasses import dataclass, field

import pandas as pd

from pta_core.network.model import Network
from pta_core.network.variability import Variability, flux_variability
from pta_core.progress import Monitor


@dataclass
class Memory:
    """What one solve leaves for the next. Each item is checked again before it is used."""

    flux_space: str = ""  # a hash of the S and bounds that `found` belongs to
    reactions: list[str] = field(default_factory=list)
    found: Variability | None = None
    clauses: list[dict[str, int]] = field(default_factory=list)

    def variability(self, network: Network, monitor: Monitor) -> Variability | None:
        arrays = (network.S.data, network.S.indices, network.S.indptr, *network.bounds)
        flux_space = hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()
        if flux_space == self.flux_space:
            return self.found
        reactions, earlier = list(network.reactions), None
        if self.found:
            states = pd.DataFrame(self.found.witnesses, columns=self.reactions)
            earlier = states.reindex(columns=reactions, fill_value=0.0).to_numpy()
        found = flux_variability(network.S, *network.bounds, monitor, earlier)
        if found:
            self.flux_space, self.reactions, self.found = flux_space, reactions, found
        return found
