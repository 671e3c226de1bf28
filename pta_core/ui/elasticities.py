"""The results of an elasticity run."""

import pandas as pd
import streamlit as st

from pta_core.figures import control as control_figures
from pta_core.figures import elasticities as figures
from pta_core.jobs.runs import Run
from pta_core.linlog.control import Kinetics
from pta_core.linlog.names import METHODS, VERDICTS
from pta_core.ui.frame import chart, plain
from pta_core.ui.tables import show_table

_SHOWN = 30


def show_estimates(run: Run) -> None:
    table, reactions, levels = map(run.table, ("elasticities", "linlog_reactions", "fitted_levels"))
    missing = 1 - levels.groupby("metabolite", sort=False).measured.mean()
    key = f"cell-{run.path.name}"

    def pick() -> None:
        for point in st.session_state[f"map-{key}"].selection.points:
            if (row := point.get("customdata")) is not None:
                st.session_state[key] = int(row)

    chart(
        figures.elasticity_table(table, reactions, missing),
        key=f"map-{key}",
        on_select=pick,
        selection_mode="points",
    )
    labels = [f"{row.reaction} to {row.metabolite}" for row in table.itertuples()]
    chosen = st.selectbox(
        "Click a cell, or choose an elasticity",
        range(len(table)),
        format_func=labels.__getitem__,
        key=key,
    )
    _show_cell(run, table, table.iloc[chosen], levels)
    if "thermodynamic" in table:
        _show_thermodynamic_parts(table)
    show_table(table, "elasticities")
    if len(reduced := run.table("reduced_models")):
        st.caption("Where single elasticities cannot be told apart, these sums still can.")
        show_table(reduced, "reduced_models")
    with st.expander("Reactions, noise and assumptions"):
        for note in run.summary["assumptions"]:
            st.caption(plain(note))
        show_table(reactions, "linlog_reactions")


def _show_cell(run: Run, table: pd.DataFrame, row: pd.Series, levels: pd.DataFrame) -> None:
    text = f"{row.reaction} to its {row.role} {row.metabolite}: "
    if row.reason:
        text += f"unidentifiable ({row.reason}). " + "Do not rely on its fit: " * pd.notna(
            row.estimate
        )
    if pd.notna(row.estimate):
        text += f"{row.estimate:.2f}, with a 95% interval from {row.lower:.2f} to {row.upper:.2f}. "
    if not row.get("connected", True):
        text += "The interval has a gap: the data allow two separate ranges. "
    if row.get("thermodynamic", 0) and pd.notna(row.thermodynamic):
        text += f"Its thermodynamic part is {row.thermodynamic:.2f}."
    st.write(plain(text))
    if pd.isna(row.estimate):
        return
    left, right = st.columns(2)
    with left:
        curves = run.table("profiles")
        chart(
            figures.profile(
                curves[(curves.reaction == row.reaction) & (curves.metabolite == row.metabolite)],
                row,
            )
        )
    with right:
        members = table.metabolite[table.reaction == row.reaction]
        own = levels[levels.metabolite == row.metabolite].set_index("condition")
        rates = run.table("fitted_rates").set_index("condition")
        rates = rates[rates.reaction == row.reaction]
        level = own.log_level - own.log_level.mean()
        points = pd.DataFrame(
            {
                "level": level.where(own.measured),
                "rate": (rates.rate - rates.fitted) / rates.rate.mean() + row.estimate * level,
                "complete": levels[levels.metabolite.isin(members)]
                .groupby("condition")
                .measured.all(),
            }
        )
        chart(figures.partial_fit(points.dropna().rename_axis("condition").reset_index(), row))


def _show_thermodynamic_parts(table: pd.DataFrame) -> None:
    parts = table[table.thermodynamic.abs() > 0]
    st.subheader("Thermodynamic parts", anchor=False)
    st.caption(
        "The part of an elasticity that follows from the reaction's sampled energy alone. It grows "
        "without bound near equilibrium (⇌). The rest comes from saturation and regulation."
    )
    largest = parts.thermodynamic.abs().nlargest(_SHOWN).index
    chart(figures.thermodynamic_parts(parts.loc[largest.sort_values()]))


def show_methods(run: Run) -> None:
    table = run.table("methods")
    st.caption(
        "EM, MaxLL and multiple imputation treat each reaction alone, and their intervals are too "
        "narrow where there are gaps. Regression uses only the complete rows."
    )
    reaction = st.selectbox("Reaction", table.reaction.unique())
    chart(figures.methods_side_by_side(table[table.reaction == reaction]))
    counts = pd.crosstab(table.method, table.verdict).reindex(
        list(METHODS), columns=VERDICTS, fill_value=0
    )
    st.dataframe(counts.rename(METHODS))
    show_table(table, "methods")


def _kinetics(run: Run) -> Kinetics | None:
    path = run.path / "kinetics.npz"
    (st.caption if path.exists() else st.info)(plain(run.summary["control"]))
    return Kinetics.load(path) if path.exists() else None


def show_control(run: Run) -> None:
    if not _kinetics(run):
        return
    kind = st.radio("Control of", ["flux", "concentration"], horizontal=True)
    table = run.table(f"{kind}_control")
    st.write(
        f"By how many percent a steady-state {kind} rises when one enzyme rises by one percent. A "
        "dot marks a sign that is certain at 95%."
    )
    left, right = st.columns([3, 2])
    with left:
        chart(control_figures.control_map(table))
    with right:
        item = st.selectbox(f"The {kind} of", table.iloc[:, 0].unique())
        own = table[table.iloc[:, 0] == item]
        own = own.loc[own.estimate.abs().nlargest(_SHOWN).index]
        chart(
            control_figures.estimates(own, "enzyme", "Control coefficient, with its 95% interval")
        )
    show_table(table, f"{kind}_control")


def show_prediction(run: Run) -> None:
    if not (kinetics := _kinetics(run)):
        return
    left, right = st.columns(2)
    reaction = left.selectbox("Change the enzyme of", kinetics.reactions.tolist())
    factor = right.number_input("By this factor", 0.01, 100.0, 1.5, 0.25)
    table = kinetics.predict({reaction: factor})
    if table.extrapolated.any():
        st.warning("This lies outside the range of the data, where linlog kinetics may not hold.")
    for column, (kind, part) in zip(st.columns(2), table.groupby("kind", sort=False), strict=True):
        with column:
            axis = f"New {kind} over its reference, with its 95% interval"
            chart(control_figures.estimates(part, "name", axis, neutral=1.0))
    show_table(table, "prediction")


def show_advice(run: Run) -> None:
    if run.summary["method"] != "joint":
        st.info("This advice comes from the joint model's draws. Fit with that method.")
        return
    levels, table = run.table("fitted_levels"), run.table("next_measurements")
    unmeasured = levels.groupby("metabolite", sort=False).measured.sum().loc[lambda n: n < 3]
    if len(unmeasured):
        st.write(
            plain(
                f"Measure {', '.join(unmeasured.index)} first: with under three values, their "
                "elasticities cannot be estimated at all."
            )
        )
    if table.empty:
        st.info("There is no other gap to fill. Further conditions would narrow the intervals.")
        return
    best = table.iloc[0]
    st.write(
        plain(
            f"Of the gaps, filling the {best.gaps} of {best.metabolite} would help most, "
            f"starting with the condition {best.condition}."
        )
    )
    chart(control_figures.gains(table))
    show_table(table, "next_measurements")
