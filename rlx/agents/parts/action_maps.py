"""Maps the actions that an agent chooses to those that the environment takes."""

import itertools
from typing import Any

import numpy as np

from rlx.agents.parts.action_masks import action_mask, row_width
from rlx.agents.task import Task
from rlx.core.arrays import Floats
from rlx.core.errors import SettingError
from rlx.core.spaces import Box, Discrete
from rlx.kernel import Compiled, Row, Rows, fma, frozen, row
from rlx.kernel.row import MAX_ROW_LENGTH


class ActionMap(Compiled):
    """The identity, for an agent that chooses among the environment's own actions."""

    def apply(self, action: Any, state: Any) -> Any:
        return action


class DiscretisedActions(ActionMap):
    """Maps a discrete agent's choice to one of a list of continuous actions."""

    def __init__(self, box: Box, actions: int | list[float] | list[list[float]] | None) -> None:
        if actions is None:
            raise SettingError(
                "this algorithm picks from a set of actions, and the environment's are continuous. Give it "
                "`actions`: a list of them, or how many to spread over the range. Or use cacla."
            )
        if isinstance(actions, int):
            if not box.is_bounded or actions < 2 or actions ** len(box) > MAX_ROW_LENGTH:
                raise SettingError(
                    f"{actions} actions per axis cannot cover this range. List them.", "actions"
                )
            actions = [list(point) for point in itertools.product(*np.linspace(box.low, box.high, actions).T)]
        points = [np.atleast_1d(point) for point in actions]
        outside = (len(p) != len(box) or (p < box.low).any() or (p > box.high).any() for p in points)
        if not points or any(outside):
            bounds = f"from {box.low.tolist()} to {box.high.tolist()}"
            raise SettingError(f"list one or more actions, each {bounds}.", "actions")
        self.points = Rows(points, shared=True)

    def apply(self, action: int, state: Any) -> Row:
        return self.points[action]


class ScaledActions(ActionMap):
    """Maps an actor's output of 0 to the middle of the range, and by default -1 and 1 to its ends."""

    def __init__(self, box: Box, scale: float | None = None) -> None:
        if not box.is_bounded:
            raise SettingError("this algorithm needs two or more actions, within finite bounds.")
        self.low, self.high, self.centre = row(box.low), row(box.high), row((box.low + box.high) / 2)
        self.scale = row((box.high - box.low) / 2 if scale is None else np.full(len(box), scale))

    def apply(self, action: Row, state: Any) -> Any:
        wanted = fma(action, self.scale, self.centre)
        return np.minimum(np.where(wanted > self.low, wanted, self.low), self.high)


class NearestAction(ScaledActions):
    """Maps a continuous agent's output to the nearest legal action of a discrete environment."""

    def __init__(self, task: Task, scale: float | None = None) -> None:
        assert isinstance(task.actions, Discrete)
        points = task.actions.quantities
        super().__init__(Box(points.min(), points.max()), scale)
        self.points = row(np.pad(points, (0, row_width(task) - len(points))))
        self.mask = action_mask(task)

    def apply(self, action: Row, state: Any) -> int:
        wanted = super().apply(action, state)[0]
        return int(self.mask.apply(-abs(self.points - wanted), state).argmax())


class NearestOnScale(ScaledActions):
    """The same for evenly spaced actions that are always legal, where only two can be the nearest."""

    def __init__(self, points: Floats, scale: float | None = None) -> None:
        super().__init__(Box(points[0], points[-1]), scale)
        self.points, self.per_unit = frozen(points), (len(points) - 1) / (points[-1] - points[0])

    def apply(self, action: Row, state: Any) -> int:
        wanted = super().apply(action, state)[0]
        below = min(int((wanted - self.low[0]) * self.per_unit), len(self.points) - 2)
        return below + (self.points[below + 1] - wanted < wanted - self.points[below])


def nearest_action(task: Task, scale: float | None) -> ScaledActions:
    assert isinstance(task.actions, Discrete)
    points = task.actions.quantities
    gaps = np.diff(points)
    is_even = len(gaps) > 0 and gaps[0] > 0 and np.allclose(gaps, gaps[0], rtol=1e-9, atol=0)
    is_always_legal = task.model is None and task.legal is None and task.allowed is None
    return NearestOnScale(points, scale) if is_even and is_always_legal else NearestAction(task, scale)
