"""Measured rates and concentrations, and the priors of the concentrations not measured."""

import math
from typing import Self

from pydantic import Field, model_validator

from pta_core.errors import InputError
from pta_core.network.model import Reaction
from pta_core.records import Number, Record

# ln(mol/L) of E. coli's metabolites, after Gollub et al. (2021), section 2.5.
LOG_CONC_MEAN, LOG_CONC_SD, OUTSIDE_WIDENING = -8.36, 2.0, 5.0
RATE_SDS = 2.0


class Concentration(Record):
    """A log-normal distribution, in ln(mol/L)."""

    log_mean: Number
    log_sd: Number = Field(ge=0)

    @classmethod
    def from_moments(cls, mean_M: float, sd_M: float) -> Self:
        variance = math.log1p((sd_M / mean_M) ** 2)
        return cls(log_mean=math.log(mean_M) - variance / 2, log_sd=math.sqrt(variance))

    @property
    def moments(self) -> tuple[float, float]:
        """Mean and sd in mol/L."""
        mean = math.exp(self.log_mean + self.log_sd**2 / 2)
        return mean, mean * math.sqrt(math.expm1(self.log_sd**2))


class Rate(Record):
    """A flux in the model's units and signs: `mean` and `sd`, or `lower` and `upper`."""

    mean: Number | None = None
    sd: Number | None = Field(default=None, ge=0)
    lower: Number | None = None
    upper: Number | None = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.mean is None and self.lower is None and self.upper is None:
            raise InputError("A rate needs a mean or a bound. Give one, or delete the row.")
        if self.lower is not None and self.upper is not None and self.lower > self.upper:
            raise InputError(
                f"The lower bound {self.lower:g} exceeds the upper bound {self.upper:g}. "
                "Swap them; an uptake of 9 to 11 is -11 to -9."
            )
        return self

    def over(self, ratio: float) -> "Rate":
        """This rate divided by a number of either sign."""
        mean, sd, *ends = (
            None if v is None else v / ratio for v in (self.mean, self.sd, self.lower, self.upper)
        )
        lower, upper = ends if ratio > 0 else ends[::-1]
        return Rate(mean=mean, sd=sd and abs(sd), lower=lower, upper=upper)

    def bounds(self, reaction: Reaction) -> tuple[float, float]:
        """What takes the place of the reaction's own bounds."""
        if self.mean is None or self.lower is not None or self.upper is not None:
            lower = reaction.lower if self.lower is None else self.lower
            upper = reaction.upper if self.upper is None else self.upper
            return (min(lower, upper), upper) if self.lower is None else (lower, max(lower, upper))
        spread = RATE_SDS * (self.sd or 0.0)
        lower, upper = self.mean - spread, self.mean + spread
        # An error bar that reaches past zero does not make a one-way reaction reversible.
        if reaction.lower >= 0 and self.mean >= 0:
            lower = max(lower, 0.0)
        if reaction.upper <= 0 and self.mean <= 0:
            upper = min(upper, 0.0)
        return lower, upper
