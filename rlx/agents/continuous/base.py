"""What agents with continuous actions share. They act in an actor's units, which are then scaled."""

from typing import Any, Literal

import numpy as np

from rlx.agents.approximators.base import Approximator
from rlx.agents.base import Agent
from rlx.agents.learner import Learner
from rlx.agents.parts.action_maps import ScaledActions, nearest_action
from rlx.agents.parts.exploration import by_visits
from rlx.agents.parts.schedules import Schedule
from rlx.agents.parts.values import LearnedFunction
from rlx.agents.task import TRAINING, Task
from rlx.components import setting
from rlx.core.errors import SettingError
from rlx.core.spaces import Box, Discrete, Space
from rlx.kernel import Compiled, Row, positions, row


def quarter_range(actions: Space) -> float:
    """On the axis where the actions have the least range."""
    ranges = actions.high - actions.low if isinstance(actions, Box) else np.ptp(actions.quantities)
    return float(ranges.min()) / 4


class ActionNoise(Compiled):
    """Exploration around an actor's output. `amount` is the schedule of sigma or epsilon."""

    def __init__(self, amount: Schedule, task: Task, action_map: ScaledActions) -> None:
        self.amount, self.rng = by_visits(amount, task), task.stream()
        self.per_unit = row(1 / action_map.scale)
        self.half_range = row((action_map.high - action_map.centre) / action_map.scale)

    def around(self, centre: Row, state: Any) -> Any:
        raise NotImplementedError


class GaussianNoise(ActionNoise):
    def around(self, centre: Row, state: Any) -> Any:
        draws: Any = centre
        for axis in range(len(centre)):
            draws = np.where(positions(centre) == axis, self.rng.normal(), draws)
        return centre + draws * self.per_unit * self.amount.value(state)


class UniformNoise(ActionNoise):
    """With probability epsilon, any action in the range."""

    def around(self, centre: Any, state: Any) -> Any:
        if self.rng.uniform() < self.amount.value(state):
            for axis in range(len(centre)):
                centre = np.where(
                    positions(centre) == axis, self.half_range * self.rng.between(-1.0, 1.0), centre
                )
        return centre


class ContinuousAgent(Agent):
    """An agent whose action is a row of real numbers. A discrete environment takes the nearest one."""

    action_map: ScaledActions

    output_scale: float | None = setting(
        None, "the action that an output of 1 stands for, if not the largest", gt=0
    )

    def attach(self, task: Task) -> Task:
        super().attach(task)
        actions, scale = task.actions, self.output_scale
        self.action_map = (
            ScaledActions(actions, scale) if isinstance(actions, Box) else nearest_action(task, scale)
        )
        return task

    def blank_action(self) -> Any:
        return row(np.zeros(len(self.action_map.scale)))


class ActorAgent(ContinuousAgent, Learner):
    """An actor-critic that explores by adding noise to the actor's output."""

    estimates_of = "states"

    beta: Schedule = setting(0.1, "step size of the critic; alpha is the actor's")
    actor: Approximator | None = setting(
        None, "the actor's approximator, if not the critic's", part="approximator"
    )
    exploration: Literal["gaussian", "epsilon_greedy"] = setting(
        "gaussian", "epsilon_greedy if only epsilon is given"
    )
    sigma: Schedule = setting(
        1.0,
        "standard deviation, in the action's own unit; by default a quarter of its range if that is more",
        only_with=("exploration", "gaussian"),
    )
    epsilon: Schedule = setting(
        0.1, "the chance of a uniform action", only_with=("exploration", "epsilon_greedy")
    )

    def settings(self) -> dict[str, Any]:
        """A sigma that the task will decide is None, to tell it from a given 1."""
        return super().settings() | ({"sigma": None} if self._has_default_sigma else {})

    @property
    def _has_default_sigma(self) -> bool:
        return self.exploration == "gaussian" and self.given.get("sigma") is None

    def default_sigma(self, task: Task) -> float:
        actions = task.actions
        if task.model and isinstance(actions, Discrete) and actions.points is None and actions.count > 2:
            raise SettingError(
                f"{self.title()} averages actions, and nothing says that this task's lie on a scale. Use "
                "acla. If they do, in the order listed, give `sigma`; neighbouring actions are 1 apart."
            )
        return max(1.0, quarter_range(actions))

    def attach(self, task: Task) -> Task:
        super().attach(task)
        if self._has_default_sigma:
            self.sigma = Schedule(self.default_sigma(task))
        self.noise: ActionNoise
        if self.exploration == "gaussian":
            self.noise = GaussianNoise(self.sigma, task, self.action_map)
        else:
            self.noise = UniformNoise(self.epsilon.at_most_one("epsilon"), task, self.action_map)
        return task

    def new_actor(self, task: Task) -> LearnedFunction:
        axes = len(self.action_map.scale)
        function = self.function(task, axes, axes, 0.0, "actor" if self.actor else "approximator")
        return LearnedFunction(function, self.alpha if self.actor else self.step_sizes("alpha"), task)

    def explore(self, centre: Row, state: Any) -> Row:
        if self.clock.mode != TRAINING:
            return centre
        self.noise.amount.add(state)
        return self.noise.around(centre, state)
