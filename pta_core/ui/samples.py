"""The results of a sampling run."""

import pandas as pd
import streamlit as st

from pta_core.figures import samples as figures
from pta_core.jobs.runs import Run
from pta_core.ui.frame import chart, plain, section
from pta_core.ui.tables import show_table

_SHOWN = 25


def show_samples(run: Run) -> None:
    sections = {
        "Directions": _directions,
        "Energies": _energies,
        "Concentrations": _concentrations,
        "Diagnostics": _diagnostics,
    }
    sections[section(list(sections), "sampling-section")](run)


def _directions(run: Run) -> None:
    table = run.table("directions")
    reversible = table[table.reversible].sort_values("p_forward", ascending=False)
    undecided = reversible[reversible.p_forward.between(0.05, 0.95)]
    st.write(
        f"Of {len(table)} constrained reactions, {len(reversible)} could run either way at steady "
        f"state. **{len(reversible) - len(undecided)}** of these have a direction at 95% "
        "probability."
    )
    shown = (
        undecided
        if len(reversible) > _SHOWN and st.toggle("Only the undecided", True)
        else reversible
    )
    if len(shown):
        chart(figures.direction_probabilities(shown))
    config = {
        "unseen_below": st.column_config.NumberColumn(
            help="The direction that was never seen has about this probability at most."
        ),
        "unseen_cost": st.column_config.NumberColumn(
            help="Forcing that direction adds at least this much to |m|². Infinite if it is "
            "impossible."
        ),
    }
    show_table(
        table.sort_values("p_forward_se", ascending=False), "directions", column_config=config
    )


def _energies(run: Run) -> None:
    table = run.table("energies")
    table = table.iloc[table.drg_mean.abs().argsort()]
    left, right = st.columns(2)
    with left:
        chosen = st.multiselect(
            "Reactions", table.reaction, placeholder=f"The {_SHOWN} nearest to equilibrium"
        )
        chart(
            figures.energy_intervals(
                table[table.reaction.isin(chosen)] if chosen else table.head(_SHOWN)
            )
        )
    with right:
        _distribution(run, table, "reaction", "drg")
    show_table(table, "energies")


def _concentrations(run: Run) -> None:
    table = run.table("concentrations").sort_values("kl", ascending=False)
    if table.empty:
        st.info("No constrained reaction depends on a concentration.")
        return
    left, right = st.columns(2)
    with left:
        chosen = st.multiselect(
            "Metabolites",
            table.metabolite,
            placeholder=f"The {_SHOWN} that moved most from their prior",
        )
        chart(
            figures.concentration_intervals(
                table[table.metabolite.isin(chosen)] if chosen else table.head(_SHOWN)
            )
        )
    with right:
        _distribution(run, table, "metabolite", "log_conc")
    kl = st.column_config.NumberColumn(
        help="How far the posterior is from the prior, in nats. Below about 0.2, thermodynamics "
        "says little about it."
    )
    show_table(table, "concentrations", column_config={"kl": kl})


def _distribution(run: Run, table: pd.DataFrame, label: str, variable: str) -> None:
    item = st.selectbox(f"Prior against posterior of the {label}", table[label])
    row, draws = table.set_index(label).loc[item], run.draws(variable, [item])[item]
    if draws.size:
        chart(
            figures.prior_and_posterior(
                draws.ravel(), row.prior_mean, row.prior_sd, variable == "log_conc"
            )
        )


def _diagnostics(run: Run) -> None:
    table, summary = run.table("energies").sort_values("ess"), run.summary
    st.write(
        plain(
            f"{summary['n_chains']} chains on the {summary['device'].upper()}, seed "
            f"{summary['seed']}, {summary['seconds']:.0f} s. "
            f"{summary['share_without_steady_state']:.1%} of the draws had no steady state and "
            "were "
            "dropped."
        )
    )
    left, right = st.columns(2)
    with left:
        st.caption(
            "Each reaction should lie below and right of the dotted lines. R-hat compares the "
            "chains; the effective sample size is the number of independent draws that they are "
            "worth."
        )
        chart(figures.convergence(table, run.request.sampling.min_ess))
    with right:
        reaction = st.selectbox("Trace of the reaction, slowest first", table.reaction)
        chart(figures.traces(run.draws("drg", [reaction])[reaction]))
    st.download_button(
        "All draws (NetCDF, for ArviZ)",
        (run.path / "draws.nc").read_bytes,
        "draws.nc",
        on_click="ignore",
        icon=":material/download:",
    )
