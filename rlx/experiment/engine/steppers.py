"""Take a simulator's step in three parts, which the loop makes separate passes."""

from typing import Any

import numpy as np

from rlx.agents.task import Clock
from rlx.environments.base import TERMINAL, TRUNCATED
from rlx.environments.legal_actions import LegalActions
from rlx.environments.model_sampler import ILLEGAL
from rlx.environments.observation_maps import ObservationMap
from rlx.kernel import Compiled, call_hook, row, unlikely
from rlx.kernel.hints import prefetch


class Stepper(Compiled):
    def __init__(self, simulator: Any, observation_map: ObservationMap, blank_action: Any) -> None:
        self.simulator, self.observation_map = simulator, observation_map
        self.action, self.outcome = blank_action, (observation_map.blank(), 0.0, 0)

    def start(self) -> None:
        call_hook(self.simulator, "start")

    def reset(self) -> Any:
        return self.observe(self.simulator.reset(), 0)

    def begin(self, state: Any, action: Any) -> None:
        self.action = action

    def simulate(self) -> None:
        observation, reward, end = self.simulator.step(self.action)
        self.outcome = self.observe(observation, end), reward, end

    def finish(self) -> tuple[Any, float, int]:
        return self.outcome

    def observe(self, observation: Any, end: int) -> Any:
        return self.observation_map.read(observation)


class ModelStepper(Stepper):
    """For a finite MDP: it draws which outcome happens in one pass, and reads that outcome in another."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.slot = 0

    def begin(self, state: int, action: int) -> None:
        self.slot = self.simulator.draw_slot(state, action)

    def simulate(self) -> None: ...

    def finish(self) -> tuple[int, float, int]:
        return self.simulator.outcome(self.slot)


class LargeModelStepper(ModelStepper):
    """For an MDP that outgrows the CPU's cache. Each pass starts fetching what the next one reads."""

    def begin(self, state: int, action: int) -> None:
        pair = self.simulator.pairs[state, action]
        prefetch(self.simulator.outcomes, pair["first"])
        prefetch(self.simulator.outcomes, pair["first"] + pair["count"])
        super().begin(state, action)

    def simulate(self) -> None:
        self.outcome = self.simulator.outcome(self.slot)
        prefetch(self.simulator.pairs, self.outcome[0])

    def finish(self) -> tuple[int, float, int]:
        return self.outcome


class CheckedStepper(Stepper):
    """For an environment that is not rlx's own. A reward or observation that is NaN or huge ends the run."""

    def __init__(self, clock: Clock, *parts: Any) -> None:
        super().__init__(*parts)
        self.clock = clock

    def simulate(self) -> None:
        super().simulate()
        self.clock.check_divergence(self.outcome[1])

    def observe(self, observation: Any, end: int) -> Any:
        if unlikely(not 0 <= end <= TRUNCATED):
            raise ValueError("the third value that your environment's step() returns must be True or False")
        if isinstance(observation, (tuple, np.ndarray)):
            self.clock.check_divergence(row(observation).sum())
        return super().observe(observation, end)


class LegalActionsStepper(CheckedStepper):
    """For an environment that says which actions are legal in each state that it reaches."""

    def __init__(self, legal: LegalActions, *parts: Any) -> None:
        super().__init__(*parts)
        self.legal, self.all_actions, self.is_legal = legal, legal.rows[0], True

    def begin(self, state: Any, action: Any) -> None:
        super().begin(state, action)
        self.is_legal = self.clock.diverged or self.legal.of(state)[action] != 0

    def simulate(self) -> None:
        if self.is_legal and not self.clock.diverged:
            super().simulate()
        else:
            self.outcome = self.outcome[0], 0.0, ILLEGAL

    def observe(self, observation: Any, end: int) -> Any:
        """Where an episode is over, all actions count, so that the values there are finite."""
        state, legal = super().observe(observation, end), self.all_actions
        if end != TERMINAL and not self.clock.diverged:
            legal = row(self.simulator.legal_actions(observation)) != 0
        if unlikely(legal.sum() == 0):
            if not end:
                raise ValueError("the environment has no legal action in a state where the episode goes on")
            legal = self.all_actions
        self.legal.note(state, legal)
        return state
