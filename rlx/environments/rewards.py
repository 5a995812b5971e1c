"""A reward's distribution, as a setting."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from rlx.core.errors import SettingError, no_such
from rlx.environments.model import RewardNoise

FORMS = {"choice": "[a, b, ...]", "uniform": "[low, high]", "normal": "[mean, sd]"}


class Distribution:
    """One of `FORMS` with its numbers. A fixed reward is a choice of one."""

    def __init__(self, form: str, numbers: tuple[float, ...]) -> None:
        self.form, self.numbers = form, numbers

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.form, self.numbers))

    @classmethod
    def read(cls, value: Any) -> "Distribution":
        if isinstance(value, Distribution):
            return value
        if not isinstance(value, Mapping | list | tuple):
            return cls("choice", (finite_number(value),))
        if not isinstance(value, Mapping) or len(value) != 1:
            forms = ", ".join(f"{{{form}: {shape}}}" for form, shape in FORMS.items())
            raise SettingError(f"a reward is a number, or one of {forms}.")
        ((form, given),) = value.items()
        if form not in FORMS:
            raise no_such("distribution", form, FORMS, form)
        if not isinstance(given, list | tuple) or not given or (form != "choice" and len(given) != 2):
            raise SettingError(f"write this as {{{form}: {FORMS[form]}}}.", form)
        numbers = tuple(finite_number(number, form, place) for place, number in enumerate(given))
        if form == "uniform" and numbers[0] > numbers[1]:
            raise SettingError("the low end is above the high end. Swap them.", form)
        if form == "normal" and numbers[1] < 0:
            raise SettingError("the standard deviation is negative. Give 0 or more.", form, 1)
        return cls(form, numbers)

    def identity(self) -> Any:
        return self.numbers[0] if len(self.numbers) == 1 else {self.form: self.numbers}

    @property
    def means(self) -> tuple[float, ...]:
        """Of its equally likely branches, to each of which `noise` is added."""
        if self.form == "uniform":
            return (self.numbers[1] / 2 + self.numbers[0] / 2,)
        return self.numbers if self.form == "choice" else self.numbers[:1]

    @property
    def noise(self) -> tuple[RewardNoise, float]:
        """Its kind and its spread."""
        if self.form == "uniform":
            return RewardNoise.UNIFORM, self.numbers[1] / 2 - self.numbers[0] / 2
        return (RewardNoise.NONE, 0.0) if self.form == "choice" else (RewardNoise.NORMAL, self.numbers[1])


def finite_number(value: Any, *key: str | int) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        shown = "nothing" if value is None else repr(value)[:60]
        raise SettingError(f"this needs a finite number, such as -1 or 0.25, but it is {shown}.", *key)
    return float(value)


_AS_TYPED = float | dict[Literal["choice", "uniform", "normal"], list[float]]
Reward = Annotated[Distribution, PlainValidator(Distribution.read, json_schema_input_type=_AS_TYPED)]
NO_REWARD = Distribution.read(0)
