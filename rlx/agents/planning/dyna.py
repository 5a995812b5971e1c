import math
from typing import Any, Literal

import numpy as np

from rlx.agents.parts.action_masks import FORBIDDEN
from rlx.agents.parts.transition_buffer import TransitionSlots
from rlx.agents.planning.models import NONE, CountModel
from rlx.agents.planning.replay import ReplayAgent
from rlx.agents.planning.tabular import TableOnlyAgent
from rlx.agents.task import Task, Transition
from rlx.components import register, setting
from rlx.environments.checks import has_random_outcomes
from rlx.kernel import sample


class LatestOutcomes(TransitionSlots):
    """A model that keeps the latest transition of each state and action."""

    def __init__(self, task: Task) -> None:
        self.width = task.action_count
        super().__init__(task, task.state_count * self.width)

    def has(self, state: int, action: int) -> bool:
        return self.holds(state * self.width + action)

    def record(self, t: Transition, q: Any) -> None:
        self.put(t.state * self.width + t.action, t)

    def simulate(self, state: int, action: int, agent: ReplayAgent) -> None:
        self.replay(state * self.width + action, agent)


class AllOutcomes(CountModel):
    """A model that counts every successor of each state and action."""

    def __init__(self, task: Task) -> None:
        super().__init__(task, task.state_count + 1)

    def has(self, state: int, action: int) -> bool:
        return self.count(state, action) > 0

    def simulate(self, state: int, action: int, agent: ReplayAgent) -> None:
        """The pair's mean reward, and a successor that is as likely as it has been."""
        pair = self.pairs[state, action]
        slot, draw = int(pair["first"]), agent.rng.integer(pair["count"])
        while draw >= self.links[slot]["count"]:
            draw -= self.links[slot]["count"]
            slot = self.links[slot]["sibling"]
        successor, reward = self.links[slot]["successor"], pair["rewards"] / pair["count"]
        ends = successor == NONE
        discount = 0.0 if ends else self.discount
        agent.replayed(Transition(state, action, reward, discount, state if ends else successor, 0, ends))


@register("dyna_q")
class DynaQ(TableOnlyAgent, ReplayAgent):
    """Q-learning, and K more updates per step on outcomes that a learned model simulates.

    Each takes a random visited state, and a random action tried there. Sutton and Barto (2018), Section 8.2.
    """

    plans = True

    outcomes: Literal["all", "latest"] = setting(
        "all", "draw from all of a pair's outcomes, or keep the latest, which suits only deterministic tasks"
    )

    def setup(self, task: Task) -> None:
        super().setup(task)
        self.model = AllOutcomes(task) if self.outcomes == "all" else LatestOutcomes(task)
        states = task.state_count
        task.reserve(2 * states * (task.action_count + 3), "the list of tried actions")
        self.visited, self.visited_count = np.zeros(states, np.int32), 0
        self.tried = np.zeros((states, task.action_count), np.int16)
        self.tried_count = np.zeros(states, np.int16)

    def remember(self, t: Transition) -> None:
        if not self.tried_count[t.state]:
            self.visited[self.visited_count] = t.state
            self.visited_count += 1
        if not self.model.has(t.state, t.action):
            self.tried[t.state, self.tried_count[t.state]] = t.action
            self.tried_count[t.state] += 1
        self.model.record(t, self.q)  # type: ignore[arg-type]

    def replay_one(self) -> None:
        state = self.visited[self.rng.integer(self.visited_count)]
        action = self.tried[state, self.rng.integer(self.tried_count[state])]
        self.model.simulate(np.int64(state), np.int64(action), self)  # type: ignore[arg-type]


@register("dyna_q_plus")
class DynaQPlus(DynaQ):
    """Dyna-Q whose simulated rewards are r + kappa sqrt(tau), for a pair that was last tried tau steps ago.

    It also simulates a visited state's untried actions, as staying there for no reward.
    Sutton and Barto (2018), Section 8.3.
    """

    outcomes: Literal["all", "latest"] | None = setting(  # type: ignore[assignment]
        None, "by default the latest, which notices a change, but all on a finite MDP with random outcomes"
    )
    kappa: float = setting(1e-4, "the weight of the bonus", ge=0, le=1e50)

    def setup(self, task: Task) -> None:
        is_random = task.model is not None and has_random_outcomes(task.model)
        self.outcomes = self.outcomes or ("all" if is_random else "latest")
        super().setup(task)
        task.reserve(8 * task.state_count * task.action_count, "the times of the last tries")
        self.time, self.last_tried = 0, np.zeros((task.state_count, task.action_count), int)

    def remember(self, t: Transition) -> None:
        super().remember(t)
        self.time += 1
        self.last_tried[t.state, t.action] = self.time

    def replay_one(self) -> None:
        state = int(self.visited[self.rng.integer(self.visited_count)])
        action = sample(self.q.values(state) > FORBIDDEN, self.rng.uniform())
        if self.model.has(state, action):
            self.model.simulate(state, action, self)
        else:
            self.replayed(Transition(state, action, 0.0, self.discount, state, 0, False))

    def replayed(self, t: Transition) -> None:
        bonus = self.kappa * math.sqrt(self.time - self.last_tried[t.state, t.action])
        self.q.update(t.state, t.action, t.reward + bonus + t.discount * self.q.max(t.next_state))
