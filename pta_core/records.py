"""The base of everything that a study stores."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pta_core.errors import InputError

Number = Annotated[float, Field(allow_inf_nan=False)]


class Record(BaseModel):
    """Immutable and checked. A bad value raises `InputError`, like any other bad input."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(f"{type(self).__name__}: {first_fault(error)}.") from error

    def but(self, /, **values: Any) -> Self:
        """A checked copy with these values changed."""
        return type(self)(**(dict(self) | values))


def first_fault(error: ValidationError) -> str:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return f"{place} is {str(fault['input'])[:60]!r}. {fault['msg']}" if place else fault["msg"]
