"""Studies that come with the product, built on the models that are installed with cobra."""

from dataclasses import dataclass, field

from pta_core.errors import InputError, listing
from pta_core.network.edits import SetBounds
from pta_core.network.files import bundled_model
from pta_core.study.record import Condition, Edit, StudyRecord
from pta_core.study.study import Study
from pta_core.thermo.measurements import Rate


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    model: str
    conditions: dict[str, Condition]
    edits: list[Edit] = field(default_factory=list)


_AS_PUBLISHED = {"as published": Condition(source="The bounds in the model's file.")}
EXAMPLES = {
    "ecoli-core": Example(
        "E. coli core on glucose",
        "95 reactions (Orth et al. 2010), with measured growth and exchange rates. Takes seconds.",
        "textbook",
        {
            "glucose": Condition(
                rates={
                    "Biomass_Ecoli_core": Rate(mean=0.65, sd=0.01),
                    "EX_glc__D_e": Rate(mean=-9.65, sd=0.04),
                    "EX_ac_e": Rate(mean=6.83, sd=1.03),
                },
                medium="M9",
                source="Rates of E. coli BW25113 on glucose: Gerosa et al. 2015, Cell Systems "
                "1:270.",
            )
        },
        [
            Edit(
                change=SetBounds(reaction="FRD7", lower=0, upper=0),
                note="Fumarate reductase serves anaerobic growth, and forms a forced cycle with "
                "SUCDi. Undo this edit to see the cycle.",
            )
        ],
    ),
    "iJO1366": Example(
        "E. coli iJO1366",
        "2,583 reactions (Orth et al. 2011), as published. It needs repairs before it has a "
        "result.",
        "iJO1366",
        _AS_PUBLISHED,
    ),
    "salmonella": Example(
        "Salmonella",
        "3,357 reactions, as installed with COBRApy. It needs repairs before it has a result.",
        "salmonella",
        _AS_PUBLISHED,
    ),
}


def example_study(name: str) -> Study:
    for key, example in EXAMPLES.items():
        if key.casefold() == name.casefold():
            path = bundled_model(example.model)
            record = StudyRecord(
                name=example.title,
                model_file=path.name,
                conditions=example.conditions,
                edits=example.edits,
            )
            return Study(path, record)
    raise InputError(f"There is no example {name!r}. Choose one of {listing(EXAMPLES)}.")
