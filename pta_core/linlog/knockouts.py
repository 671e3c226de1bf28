"""Which enzymes a condition lacks, whatever their assay reads."""

import re

from pta_core.linlog.structure import Step
from pta_core.tables.wide import label_key

_DELETION = re.compile(r"^(?:δ|∆|delta[_-]?|ko[_-])|[_-]ko$")


def knocked_out(label: str, listed: str | None) -> set[str]:
    """The genes in the conditions table or, without one, the condition's own name."""
    names = [label] if listed is None else re.split(r"[\s,;+]+", listed)
    return {_DELETION.sub("", label_key(name)) for name in names if name}


def is_blocked(step: Step, genes: set[str]) -> bool:
    """Whether a subunit or step has no isoenzyme left, by its columns or the reaction's name.

    In a name, commas join isoenzymes, colons subunits and semicolons steps, as in the paper.
    """
    named = [group.split(",") for group in re.split("[:;]", step.reaction)]
    return any({*map(label_key, group)} <= genes for group in [*step.enzymes, *named])
