"""The network table for elasticities, from a model's reactions and gene rules."""

import ast
import math
import re
from collections import Counter
from collections.abc import Container, Mapping
from dataclasses import dataclass

from pta_core.curation.cofactors import PHOSPHATE_COUPLES, REDOX_COUPLES
from pta_core.errors import InputError
from pta_core.limits import MAX_LINLOG_TERMS
from pta_core.linlog.structure import Step, checked
from pta_core.network.edits import combined
from pta_core.study.study import Study
from pta_core.tables.grid import TableFile
from pta_core.tables.wide import WideTable
from pta_core.thermo.matching import Match

_RATIOS = [
    *(
        tuple(name for name in couple if name not in ("h2o", "pi", "ppi"))
        for couple in (PHOSPHATE_COUPLES | REDOX_COUPLES).values()
    ),
    ("accoa", "coa"),
]
_GENE = re.compile(r"[^\s()]+")


@dataclass(frozen=True)
class _Lump:
    reactions: list[str]
    flux: str
    mean_flux: float
    stoichiometry: dict[str, float]  # in the direction of the mean flux
    enzymes: list[str]


def steps_from_model(study: Study, files: Mapping[str, TableFile]) -> list[Step]:
    """One row for each reaction with a measured flux, written in the direction of its mean.

    Cofactor pairs become ratios. An unmeasured intermediate between just two reactions lumps
    them, if their fluxes agree. Unmeasured water, ions and gases are taken as constant.
    """
    network, matches = study.network, study.matches
    fluxes = WideTable(files["fluxes"], network.reactions)
    levels = WideTable(files["metabolites"], network.metabolites)
    rules = " ".join(reaction.gene_rule for reaction in network.reactions.values())
    genes = [name for name in _GENE.findall(rules) if name.lower() not in ("and", "or")]
    enzymes: Container[str] = WideTable(files["enzymes"], genes) if genes else ()
    measured = {key for key in network.metabolites if key in levels and levels.values(key).any()}
    lumps = []
    for key, reaction in network.reactions.items():
        if key in fluxes and not reaction.is_biomass:
            mean = fluxes.values(key, signed=True).mean()
            sign = -1 if mean < 0 else 1
            stoichiometry = {
                name: sign * n
                for name, n in reaction.stoichiometry.items()
                if name in measured or not _is_background(matches[name])
            }
            # An exchange is no enzyme's reaction, and only repeats its transporter's flux.
            if stoichiometry and not (reaction.is_boundary and key.lower().startswith("ex_")):
                groups = enzyme_groups(reaction.gene_rule, enzymes)
                lumps.append(_Lump([key], "-" * (sign < 0) + key, abs(mean), stoichiometry, groups))
    carriers = {
        key for key, match in matches.items() if any(n in r for r in _RATIOS for n in match.bigg)
    }
    steps = [_step(lump, matches) for lump in _lumped(lumps, measured | carriers)]
    steps = [step for step in steps if 0 < len(step.terms) <= MAX_LINLOG_TERMS]
    if not steps:
        raise InputError(
            f"{fluxes.name} has no column for an inner reaction of the model. Name its columns by "
            "the model's ids, or give a network table."
        )
    return checked(steps)


def _is_background(match: Match) -> bool:
    formulas = match.formulas
    return bool(formulas) and all(f.get("C", 0) == 0 or f == {"C": 1, "O": 2} for f in formulas)


def _lumped(lumps: list[_Lump], kept: set[str]) -> list[_Lump]:
    for name in dict.fromkeys(name for lump in lumps for name in lump.stoichiometry):
        ends = [lump for lump in lumps if name in lump.stoichiometry]
        if name in kept or len(ends) != 2:
            continue
        second, first = sorted(ends, key=lambda lump: lump.stoichiometry[name])
        ratio = -first.stoichiometry[name] / second.stoichiometry[name]
        if ratio > 0 and math.isclose(ratio * first.mean_flux, second.mean_flux, rel_tol=0.05):
            both = _Lump(
                first.reactions + second.reactions,
                first.flux,
                first.mean_flux,
                combined(first.stoichiometry, second.stoichiometry, ratio),
                list(dict.fromkeys(first.enzymes + second.enzymes)),
            )
            lumps = [both if lump is first else lump for lump in lumps if lump is not second]
    return lumps


def _step(lump: _Lump, matches: Mapping[str, Match]) -> Step:
    terms = dict(lump.stoichiometry)
    ids = {name: key for key in terms for name in matches[key].bigg}
    for pair in _RATIOS:
        above, below = (ids.get(name, "") for name in pair)
        if above in terms and terms[above] == -terms.get(below, 0):
            terms[f"{above}/{below}"] = terms.pop(above)
            del terms[below]

    def side(sign: int) -> str:
        sizes = {name: sign * n for name, n in terms.items() if sign * n > 0}
        return " ".join(
            name if n == 1 else f"{n:.6f}".rstrip("0").rstrip(".") + f" {name}"
            for name, n in sizes.items()
        )

    return Step(
        reaction=";".join(lump.reactions),
        flux_column=lump.flux,
        enzyme_columns=";".join(lump.enzymes),
        substrates=side(-1),
        products=side(1),
        steps=" ".join(lump.reactions),
    )


def enzyme_groups(rule: str, measured: Container[str]) -> list[str]:
    """A gene rule as subunits, each a sum of isoenzymes, of the genes that were measured.

    Of alternative complexes, the shared subunits count once, and one other stands for each.
    """

    def groups(node: ast.expr) -> list[str]:
        if isinstance(node, ast.Constant):
            return [str(node.value)] * (node.value in measured)
        assert isinstance(node, ast.BoolOp)
        parts = [part for part in map(groups, node.values) if part]
        counts = Counter(group for part in parts for group in part)
        if isinstance(node.op, ast.And):
            return list(counts)
        shared = [group for group, count in counts.items() if count == len(parts)]
        own = [[group for group in part if group not in shared] for part in parts]
        genes = dict.fromkeys(gene for part in own if part for gene in part[0].split("+"))
        return shared + ["+".join(genes)] * bool(own and all(own))

    quoted = _GENE.sub(
        lambda word: word[0].lower() if word[0].lower() in ("and", "or") else repr(word[0]), rule
    )
    return groups(ast.parse(quoted.strip(), mode="eval").body) if rule.strip() else []
