"""Shrink a conflict until every member is needed."""

from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


def minimal_subset(items: Sequence[T], conflicts: Callable[[list[T]], bool]) -> list[T]:
    """QuickXplain (Junker 2004). All `items` together must conflict; earlier ones are preferred."""

    def shrink(assumed: list[T], changed: bool, rest: list[T]) -> list[T]:
        if changed and conflicts(assumed):
            return []
        if len(rest) <= 1:
            return rest
        first, second = rest[: len(rest) // 2], rest[len(rest) // 2 :]
        from_second = shrink(assumed + first, True, second)
        return shrink(assumed + from_second, bool(from_second), first) + from_second

    return shrink([], True, list(items))
