"""The base class of agents that solve a model of their own before each episode."""

import numpy as np

from rlx.agents.directed.horizon import HorizonAgent
from rlx.agents.planning.expected_backups import EstimatedBackups
from rlx.agents.planning.models import NONE, CountModel
from rlx.agents.task import Task, Transition
from rlx.kernel import cold, frozen, unlikely

HORIZONS_TO_CONVERGE = 30  # so many times 1 / (1 - gamma) sweeps leave e^-30 of an error


class ReplanningAgent(HorizonAgent):
    """Counts its transitions, and plans as each episode begins, and again every H steps of a longer one.

    A finite horizon is solved by backward induction. Otherwise a plan is H sweeps of value iteration from
    the last plan's values. Tests and measurements see the solution of the counted model itself.
    """

    plans = True
    extra_successors = 0  # per pair, beyond those that it has seen

    def setup(self, task: Task) -> None:
        super().setup(task)
        self.model, self.width = CountModel(task, task.state_count + 1), task.action_count
        is_live = np.ones(task.state_count, bool) if task.model is None else ~task.model.terminal
        self.states, self.v = frozen(np.flatnonzero(is_live)), np.zeros(task.state_count)
        pairs = len(self.states) * self.width
        self.backups = EstimatedBackups(task, pairs, len(self.model.links) + pairs * self.extra_successors)
        self.steps_to_plan = 0

    def imagine(self, state: int, action: int) -> None:
        """Write the pair's reward and successors, as the agent will plan with them, to `self.backups`."""
        raise NotImplementedError

    def capped(self, value: float, stage: int) -> float:
        return value

    def learn(self, t: Transition) -> None:
        self.clock.check_divergence(t.reward)
        self.model.record(t, self.values)  # type: ignore[arg-type]
        self.steps_to_plan -= 1
        super().learn(t)

    def end_episode(self) -> None:
        self.steps_to_plan = 0

    def read_preferences(self, state: int) -> None:
        if unlikely(self.steps_to_plan <= 0):
            self.plan(True, self.steps_ahead)
            self.clock.backups += self.steps_ahead * len(self.states) * self.width
        super().read_preferences(state)

    def before_test(self) -> None:
        self.plan(False, self.steps_ahead * (1 if self.is_finite else HORIZONS_TO_CONVERGE))

    def as_counted(self, state: int, action: int, bonus: float) -> None:
        """The pair's mean reward and its successors' frequencies. An untried pair ends the episode."""
        pair = self.model.pairs[state, action]
        slot = int(pair["first"])
        while slot != NONE:
            self.backups.add(self.model.links[slot]["successor"], self.model.links[slot]["count"])
            slot = self.model.links[slot]["sibling"]
        self.backups.close(pair["rewards"] / max(pair["count"], 1) + bonus)

    @cold
    def plan(self, explores: bool, sweeps: int) -> None:
        self.backups.clear()
        for state in self.states:
            for action in range(self.width):
                if explores:
                    self.imagine(state, action)
                else:
                    self.as_counted(state, action, 0.0)
        if self.is_finite:
            self.v[:] = 0.0
        for to_go in range(sweeps - 1, -1, -1):
            self.sweep(to_go if self.is_finite else 0)
        self.steps_to_plan = self.steps_ahead

    def sweep(self, stage: int) -> None:
        for i in range(len(self.states)):
            for action in range(self.width):
                target = self.backups.target(i * self.width + action, self.v)
                self.values[self.place(stage, self.states[i]), action] = self.capped(target, stage)
        for state in self.states:
            self.v[state] = self.best_value(stage, state)
