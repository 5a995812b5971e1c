import numpy as np

from rlx.agents.approximators.base import TABLE_STEP, Approximator, Function
from rlx.agents.task import Task
from rlx.components import register
from rlx.kernel import Row, Rows
from rlx.kernel.hints import prefetch


class TableFunction(Function):
    def __init__(self, states: int, count: int, width: int, initial: float) -> None:
        self.places, self.count = states, count
        self.rows = Rows(np.full((states, width), initial))

    def place(self, state: int) -> int:
        return state

    def outputs(self, state: int) -> Row:
        return self.rows[state]

    def prefetch(self, state: int) -> None:
        prefetch(self.rows, state)

    def feature_weights(self, feature: int) -> Row:
        return self.rows[feature]

    def output(self, state: int, index: int) -> float:
        return self.rows[state, index]

    def add(self, state: int, index: int, step: float) -> None:
        self.rows[state, index] += step

    def assign(self, state: int, index: int, value: float) -> None:
        self.rows[state, index] = value


@register("table")
class Table(Approximator):
    """One number per state and action."""

    def default_step_size(self, task: Task) -> float:
        return TABLE_STEP

    def build(self, task: Task, count: int, width: int, initial: float) -> TableFunction:
        task.reserve(16 * task.state_count * width, "a table")
        return TableFunction(task.state_count, count, width, initial)
