"""E. coli on six carbon sources, after section 3 of Gollub et al. (2021).

The edits come from glucose and acetate alone, assessed with the concentrations of Gerosa et al.
(2015) and sampled against their 13C fluxes. The other four conditions are the test.
"""

from pathlib import Path

from pta_core.network.edits import (
    Exempt,
    LimitInCondition,
    Lump,
    Reduce,
    SetBounds,
    SetEnergy,
    SetEquation,
)
from pta_core.study.record import Condition, Edit
from pta_core.thermo.measurements import Rate

SOURCE = "Rates of E. coli BW25113: Gerosa et al. 2015, Cell Systems 1:270."
# Mean and sd, in mmol/gDW/h, and 1/h for growth.
_RATES = {
    "glucose": {"growth": (0.65, 0.01), "EX_glc__D_e": (-9.65, 0.04), "EX_ac_e": (6.83, 1.03)},
    "acetate": {"growth": (0.29, 0.01), "EX_ac_e": (-13.58, 0.33)},
    "fructose": {"growth": (0.49, 0.01), "EX_fru_e": (-8.33, 0.29), "EX_ac_e": (3.33, 0.33)},
    "glycerol": {"growth": (0.49, 0.01), "EX_glyc_e": (-10.14, 0.15), "EX_ac_e": (0.60, 0.20)},
    "pyruvate": {
        "growth": (0.39, 0.01),
        "EX_pyr_e": (-26.71, 0.79),
        "EX_ac_e": (11.91, 0.53),
        "EX_lac__D_e": (1.16, 0.07),
    },
    "succinate": {
        "growth": (0.51, 0.01),
        "EX_succ_e": (-15.90, 0.31),
        "EX_ac_e": (3.32, 0.31),
        "EX_fum_e": (1.14, 0.07),
    },
}
SUBSTRATES = list(_RATES)
REDUCTION_FILE = Path(__file__).with_name("ecoli_reduction.json")


def conditions(biomass: str) -> dict[str, Condition]:
    return {
        name: Condition(
            rates={
                biomass if key == "growth" else key: Rate(mean=mean, sd=sd)
                for key, (mean, sd) in rates.items()
            },
            medium="M9",
            source=SOURCE,
        )
        for name, rates in _RATES.items()
    }


def _closed(reason: str, *reactions: str) -> list[Edit]:
    return [
        Edit(change=SetBounds(reaction=key, lower=0, upper=0), note=reason) for key in reactions
    ]


def _reversible(reason: str, *reactions: str) -> list[Edit]:
    return [
        Edit(change=SetBounds(reaction=key, lower=-1000, upper=1000), note=reason)
        for key in reactions
    ]


def _channelled(first: str, metabolite: str, second: str, reason: str) -> Edit:
    return Edit(change=Lump(metabolite=metabolite, first=first, second=second), note=reason)


def curation() -> list[Edit]:
    """The edits that follow the reduction."""
    low = "The intermediate is anomalously low"
    side_route = "Every constrained reaction must carry flux, and this side route then strains"
    quinone = {"3pg_c": -1.0, "q8_c": -1.0, "3php_c": 1.0, "q8h2_c": 1.0}
    return [
        *_reversible("It forms a forced cycle with GLBRAN2.", "GLDBRAN2"),
        *_closed("It forms a forced cycle with FOMETRi.", "THFAT"),
        *_reversible("The propionate cycle, mended as in Gollub et al.", "ACCOAL", "PPCSCT"),
        *_closed("The propionate cycle still strains CoA without propionate secretion.", "PTA2"),
        Edit(
            change=SetEquation(reaction="PGCD", stoichiometry=quinone),
            note="It is uphill with NAD. Gollub et al. couple it to ubiquinone.",
        ),
        _channelled("GLU5K", "glu5p_c", "G5SD", f"{low}, as in Fig. 3D of Gollub et al."),
        _channelled("ASPK", "4pasp_c", "ASAD", f"{low}."),
        Edit(
            change=SetEnergy(reaction="ASPK_ASAD", sd=10),
            note="Aspartate semialdehyde stays anomalously low after that lump.",
        ),
        _channelled("ACGK", "acg5p_c", "AGPR", f"{low}."),
        _channelled("AICART", "fprica_c", "IMPC", f"{low}. One enzyme, PurH, does both steps."),
        _channelled("AIRC2", "5caiz_c", "AIRC3", "The intermediate is anomalously high."),
        _channelled("EDD", "2ddg6p_c", "EDA", "EDA is uphill at the measured concentrations."),
        _channelled("PTAr", "actp_c", "ACKr", "Acetate is anomalously high when it is taken up."),
        *_closed(f"{side_route} the menaquinones.", "NADH17pp", "NADH18pp"),
        *_closed(f"{side_route} its own metabolites.", "LSERDHr", "ALCD19", "5DGLCNR", "ABUTD"),
        *_closed(f"{side_route} the maltodextrins.", "MLTP1", "MLTP2", "MLTP3"),
        Edit(
            change=Exempt(reaction="MG2t3_2pp_chain"),
            note="The one magnesium carrier that the reduction kept makes magnesium anomalous.",
        ),
        *_closed(
            "A bypass of FBA and TPI, which ran against the 13C fluxes on glucose.", "F6PA", "MGSA"
        ),
        *_closed("A bypass of TALA, which ran against the 13C fluxes on both substrates.", "PFK_3"),
        *_closed("A bypass of ENO, which ran against the 13C fluxes on acetate.", "GLXCL"),
        *_closed("Without GLXCL they form a forced cycle with TRSARr.", "HPYRRx", "HPYRRy"),
    ]


def recipe() -> list[Edit]:
    """All that turns iJO1366 into the example."""
    limit = LimitInCondition(reaction="EX_fum_e", condition="succinate", lower=0, upper=1.28)
    reduction = Reduce.model_validate_json(REDUCTION_FILE.read_bytes())
    return [
        Edit(change=limit, note="The least change that gives the measured rates a steady state."),
        Edit(
            change=reduction,
            note="Protects carbon, amino acid and nucleotide metabolism, and the rates and best "
            "growth of all six conditions.",
        ),
        *curation(),
    ]
