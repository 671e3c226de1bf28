import pandas as pd
import streamlit as st

from pta_core.errors import listing
from pta_core.figures.inputs import reactions_by_place
from pta_core.network.variability import best_objective
from pta_core.ui.chemistry import show_compartments, show_matches, show_scope
from pta_core.ui.editing import edit_form
from pta_core.ui.frame import Workspace, chart, link, page, plain, section, workspace
from pta_core.ui.history import show_history
from pta_core.ui.reducing import show_reduction
from pta_core.ui.tables import show_table


def show_overview(work: Workspace) -> None:
    with st.spinner("Reading the model"):
        network = work.study.network
        best = best_objective(network)
    reactions = network.reactions.values()
    columns = st.columns(4)
    columns[0].metric("Reactions", f"{len(reactions):,}")
    columns[1].metric("Metabolites", f"{sum(map(bool, network.reactions_of.values())):,}")
    columns[2].metric("Compartments", len(network.compartments))
    optimum = (
        "infeasible"
        if best is None
        else f"{best:.4g}"
        if any(r.objective for r in reactions)
        else "no objective"
    )
    columns[3].metric(
        "Best objective",
        optimum,
        help="Usually growth, by flux balance with the model's own bounds.",
    )
    outside = [key for key, place in work.study.compartments.items() if place.outside]
    demanded = [r.id for r in reactions if r.lower > 0 or r.upper < 0]
    st.markdown(
        f"**Biomass:** {plain(network.biomass or 'not found')} · "
        f"**Must carry flux:** {plain(listing(demanded) or 'none')} · "
        f"**Outside the cell:** {plain(listing(outside) or 'none')}"
    )
    st.caption(
        "Change the outside under Compartments. Under Edit, change a bound or exempt a reaction "
        "that is not chemistry."
    )
    chart(reactions_by_place(network))
    rows = [(r.id, r.name, r.equation, r.lower, r.upper, r.subsystem) for r in reactions]
    show_table(
        pd.DataFrame(rows, columns=["reaction", "name", "equation", "lower", "upper", "subsystem"]),
        "reactions",
    )


SECTIONS = {
    "Overview": show_overview,
    "Compartments": show_compartments,
    "Compounds": show_matches,
    "Scope": show_scope,
    "Reduce": show_reduction,
    "Edit": edit_form,
    "History and export": show_history,
}

with page("Model"):
    work = workspace()
    SECTIONS[section(list(SECTIONS), "model-section")](work)
    link("Data", "Next: rates and concentrations")
