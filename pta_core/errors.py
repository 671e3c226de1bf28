"""Errors meant for users. Each message names the item, the cause and the remedy."""

from collections.abc import Iterable
from typing import Any

DONE, FAILED, BAD_INPUT, INFEASIBLE, UNFINISHED = 0, 1, 2, 3, 4


class PtaError(Exception):
    """Base of every error that the product raises on purpose."""

    exit_status = FAILED


class InputError(PtaError):
    """A file, table or option cannot be used as given."""

    exit_status = BAD_INPUT


class InfeasibleError(PtaError):
    """No state satisfies the constraints. `assessment` holds the conflicts and proposed repairs."""

    exit_status = INFEASIBLE

    def __init__(self, message: str, assessment: Any = None) -> None:
        super().__init__(message)
        self.assessment = assessment


class TimeLimitError(PtaError):
    """Time ran out before there was any answer. This proves nothing about the model."""

    exit_status = UNFINISHED


class CancelledError(PtaError):
    """The user stopped the run."""


class SolverError(PtaError):
    """A solver could not decide a problem."""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join items for a message, cutting a long list short."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
