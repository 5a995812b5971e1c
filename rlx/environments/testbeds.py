"""MDPs on which to check what a method converges to."""

import numpy as np
from numpy.typing import NDArray

from rlx.components import register, setting
from rlx.core.errors import SettingError
from rlx.environments.assembly import NamedOutcome, Transitions, assemble, assemble_named, check_size
from rlx.environments.base import FiniteEnvironment
from rlx.environments.model import MDP
from rlx.environments.names import Numbered
from rlx.environments.rewards import Reward
from rlx.kernel.row import MAX_ROW_LENGTH


@register("ring")
class Ring(FiniteEnvironment):
    """States in a cycle, with one action and no end."""

    states: int = setting(4, "the number of states", ge=1)
    reward: Reward = setting(1, "the reward for each step")
    stay: float = setting(0.0, "the probability that a step stays in its state", ge=0, lt=1)

    def check(self) -> None:
        check_size(2 * self.states if self.stay else self.states)

    def build(self) -> MDP:
        states, chances = np.arange(self.states), [1 - self.stay, self.stay] if self.stay else [1.0]
        pairs = np.repeat(states, len(chances))
        to = (pairs + np.tile([1, 0][: len(chances)], self.states)) % self.states
        steps = Transitions(pairs, np.tile(chances, self.states), to, np.zeros_like(pairs))
        return assemble(Numbered(self.states), ("next",), states == 0, steps, [self.reward])


@register("random_mdp")
class RandomMDP(FiniteEnvironment):
    """An endless MDP with random transitions, each with a fixed reward between -1 and 1.

    A pair's successors are distinct, and have weights between 0.2 and 1.2. Any state can be the start.
    """

    states: int = setting(6, "the number of states", ge=1)
    actions: int = setting(2, "the number of actions", ge=1, le=MAX_ROW_LENGTH)
    successors: int = setting(4, "the number of next states of each state and action", ge=1)
    seed: int = setting(0, "which MDP of this size; all runs share it", ge=0)

    def check(self) -> None:
        if self.successors > self.states:
            raise SettingError(f"there are only {self.states} states. Give at most that many.", "successors")
        check_size(self.states * self.actions * self.successors)

    def build(self) -> MDP:
        pairs, count = self.states * self.actions, self.successors
        bits = np.random.PCG64(self.seed)

        def uniform(columns: int) -> NDArray[np.float64]:
            """NumPy promises that a generator's raw bits never change, unlike its distributions."""
            return (bits.random_raw((pairs, columns)) >> 11) * 2.0**-53

        # Sorted draws, moved apart, are distinct. A random rotation makes every state as likely as any other.
        to = np.sort(uniform(count) * (self.states - count + 1)).astype(np.int32)
        to += np.arange(count, dtype=np.int32) + (uniform(1) * self.states).astype(np.int32)
        to %= self.states
        p = 0.2 + uniform(count)
        p /= p.cumsum(axis=1)[:, -1:]  # `sum` may add in another order on another CPU
        rewards = 2 * uniform(count) - 1
        numbers = np.arange(pairs, dtype=np.int32).repeat(count)
        transitions = Transitions(numbers, p.ravel(), to.ravel(), rewards.ravel())
        start = np.full(self.states, 1 / self.states)
        return assemble(Numbered(self.states), Numbered(self.actions), start, transitions)


@register("baird")
class Baird(FiniteEnvironment):
    """Baird's counterexample (Sutton and Barto, 2018, Section 11.2), where linear off-policy TD diverges.

    `dashed` leads to one of states 1 to 6 and `solid` to state 7. All rewards are 0. It has 8 features.
    """

    def build(self) -> MDP:
        *upper, lower = states = Numbered(7, first=1)
        actions = {
            "dashed": [NamedOutcome(state, p=1 / 6) for state in upper],
            "solid": [NamedOutcome(lower)],
        }
        features = np.column_stack([np.diag([2.0] * 6 + [1.0]), [1.0] * 6 + [2.0]])
        return assemble_named(dict.fromkeys(states, actions), dict.fromkeys(states, 1 / 7), features=features)
