"""Studies that come with the product, built on the models that are installed with cobra."""

from collections.abc import Callable
from dataclasses import dataclass

from pta_core.errors import InputError, listing
from pta_core.network.edits import SetBounds
from pta_core.network.files import bundled_model
from pta_core.study import ecoli
from pta_core.study.record import Condition, Edit, StudyRecord
from pta_core.study.study import Study


@dataclass(frozen=True)
class Example:
    title: str
    description: str
    model: str
    conditions: dict[str, Condition]
    edits: Callable[[], list[Edit]] = list


_AS_PUBLISHED = {"as published": Condition(source="The bounds in the model's file.")}
EXAMPLES = {
    "ecoli-core": Example(
        "E. coli core on glucose",
        "95 reactions (Orth et al. 2010), with measured growth and exchange rates. Takes seconds.",
        "textbook",
        {"glucose": ecoli.conditions("Biomass_Ecoli_core")["glucose"]},
        lambda: [
            Edit(
                change=SetBounds(reaction="FRD7", lower=0, upper=0),
                note="Fumarate reductase serves anaerobic growth, and forms a forced cycle with "
                "SUCDi. Undo this edit to see the cycle.",
            )
        ],
    ),
    "ecoli": Example(
        "E. coli on six carbon sources",
        "iJO1366, reduced and curated as in Gollub et al. (2021), with measured rates. Takes a "
        "minute.",
        "iJO1366",
        ecoli.conditions("BIOMASS_Ec_iJO1366_core_53p95M"),
        ecoli.recipe,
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
    """`ecoli-glucose` and the like are the example `ecoli` with one of its conditions."""
    wanted = name.casefold()
    if (substrate := wanted.removeprefix("ecoli-")) in ecoli.SUBSTRATES and substrate != wanted:
        study = example_study("ecoli").with_record(name=f"E. coli on {substrate}")
        for other in set(ecoli.SUBSTRATES) - {substrate}:
            study = study.without_condition(other)
        return study
    for key, example in EXAMPLES.items():
        if key.casefold() == wanted:
            path = bundled_model(example.model)
            record = StudyRecord(
                name=example.title,
                model_file=path.name,
                conditions=example.conditions,
                edits=example.edits(),
            )
            return Study(path, record)
    names = [*EXAMPLES, *(f"ecoli-{substrate}" for substrate in ecoli.SUBSTRATES)]
    raise InputError(f"There is no example {name!r}. Choose one of {listing(names, 20)}.")
