"""Which actions may be taken. In a row of action values, the others count as minus infinity."""

from typing import Any

import numpy as np

from rlx.agents.task import Clock, Task
from rlx.core.arrays import Floats, Mask
from rlx.core.errors import SettingError
from rlx.environments.legal_actions import LegalActions
from rlx.kernel import Compiled, Row, Rows, positions, row, unlikely
from rlx.kernel.hints import returned
from rlx.kernel.row import MAX_ROW_LENGTH, REGISTER_BYTES, padded

FORBIDDEN = -np.inf
LANES = REGISTER_BYTES // 8


def row_width(task: Task) -> int:
    """The length of a row of action values."""
    if task.action_count > MAX_ROW_LENGTH:
        raise SettingError(f"there are {task.action_count:,} actions; rlx takes at most {MAX_ROW_LENGTH:,}.")
    return padded(task.action_count) if task.pads_rows else task.action_count


class ActionMask(Compiled):
    """Every lane of the row is an action, and is always legal."""

    def apply(self, values: Row, state: Any) -> Row:
        return values


class PaddingMask(ActionMask):
    def __init__(self, mask: Floats) -> None:
        self.mask = row(mask)

    def apply(self, values: Row, state: Any) -> Any:
        """Only the last register can hold padding. Adding -0.0 to the others compiles to nothing."""
        return values + np.where(positions(values) < len(values) - LANES, -0.0, self.mask)


class MaskByState(ActionMask):
    def __init__(self, masks: Floats) -> None:
        self.masks = Rows(masks, shared=True)

    def apply(self, values: Row, state: int) -> Row:
        return values + self.masks[state]


class MaskAsObserved(ActionMask):
    def __init__(self, legal: LegalActions) -> None:
        self.legal = legal

    def apply(self, values: Row, state: Any) -> Any:
        return np.where(self.legal.of(state), values, FORBIDDEN)


class PluginMask(ActionMask):
    """For a plug-in's preferences, which may be an array, may be infinite, and may have become NaN."""

    def __init__(self, otherwise: ActionMask, width: int, clock: Clock) -> None:
        self.otherwise, self.zeros, self.clock = otherwise, row(np.zeros(width)), clock

    def apply(self, values: Any, state: Any) -> Any:
        preferences = row(returned("preferences", values, self.zeros))
        masked = np.where(self.otherwise.apply(self.zeros, state) == 0, preferences, FORBIDDEN)
        if unlikely(not (masked == masked).all()):
            self.clock.check_divergence(np.nan)
        return masked


class RestrictedMask(ActionMask):
    """Actions are removed for part of a run."""

    def __init__(self, otherwise: ActionMask, masks: Floats, clock: Clock) -> None:
        self.otherwise, self.masks, self.clock = otherwise, Rows(masks, shared=True), clock

    def apply(self, values: Row, state: Any) -> Row:
        return self.otherwise.apply(values, state) + self.masks[self.clock.restriction]


def _masks(task: Task, allowed: Mask) -> Floats:
    masks = np.full((len(allowed), row_width(task)), FORBIDDEN)
    masks[:, : task.action_count][allowed] = 0.0
    return masks


def with_terminals_open(table: Mask) -> Mask:
    """A terminal state allows every action, so that its values are finite and vanish at a discount of 0."""
    return table | ~table.any(axis=1, keepdims=True)


def action_mask(task: Task, table: Mask | None = None) -> ActionMask:
    """The task's legal actions, or those of a table with a row per state."""
    if table is None and task.model is not None:
        table = task.model.legal
    if table is not None:
        table = with_terminals_open(table)
    legal = ActionMask()
    if table is not None and not table.all():
        legal = MaskByState(_masks(task, table))
    elif task.legal is not None:
        legal = MaskAsObserved(task.legal)
    elif row_width(task) > task.action_count:
        legal = PaddingMask(_masks(task, np.ones((1, task.action_count), bool))[0])
    return legal if task.allowed is None else RestrictedMask(legal, _masks(task, task.allowed), task.clock)
