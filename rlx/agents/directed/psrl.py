import math

import numpy as np

from rlx.agents.directed.replanning import ReplanningAgent
from rlx.agents.planning.models import NONE
from rlx.agents.task import Task, Transition
from rlx.components import register, setting
from rlx.kernel import frozen

MAX_PIECES = 8
SMALLEST_PIECE = 0.01  # of a pair's whole probability


@register("psrl")
class PosteriorSampling(ReplanningAgent):
    """Before each episode, draws an MDP from its posterior, and follows that MDP's optimal policy.

    Successors have a Dirichlet prior and rewards a normal-gamma one, each worth one sample.
    Strens (2000); Osband, Russo and Van Roy (2013).
    """

    extra_successors = MAX_PIECES

    reward_scale: float | None = setting(
        None, "the prior's size of a reward; by default that of the largest mean reward, or 1", gt=0, le=1e50
    )

    def setup(self, task: Task) -> None:
        super().setup(task)
        largest = 0.0 if task.model is None else float(task.model.rewards[task.model.legal].max())
        self.scale = self.reward_scale or abs(largest) or 1.0
        self.squares = np.zeros((task.state_count, task.action_count))
        self.outcomes = frozen([*self.states, NONE], np.int64)

    def learn(self, t: Transition) -> None:
        self.squares[t.state, t.action] += t.reward * t.reward
        super().learn(t)

    def imagine(self, state: int, action: int) -> None:
        """A Dirichlet draw is a gamma draw for each count, normalised."""
        slot = int(self.model.pairs[state, action]["first"])
        while slot != NONE:
            mass = self.rng.gamma(self.model.links[slot]["count"])
            self.backups.add(self.model.links[slot]["successor"], mass)
            slot = self.model.links[slot]["sibling"]
        self.spread_prior_mass(self.rng.exponential())
        self.backups.close(self.draw_mean_reward(state, action))

    def spread_prior_mass(self, mass: float) -> None:
        """Stick-breaking gives pieces to random outcomes, so a draw does not cost a gamma for each state."""
        smallest = SMALLEST_PIECE * (self.backups.total + mass)
        for _ in range(MAX_PIECES - 1):
            if mass < smallest:
                break
            piece = mass * self.rng.uniform()
            self.backups.add(self.outcomes[self.rng.integer(len(self.outcomes))], piece)
            mass -= piece
        self.backups.add(self.outcomes[self.rng.integer(len(self.outcomes))], mass)

    def draw_mean_reward(self, state: int, action: int) -> float:
        """The prior has a precision tau ~ Gamma(1, scale^2), and a mean ~ N(0, 1 / tau)."""
        n, total = self.model.count(state, action), self.model.pairs[state, action]["rewards"]
        mean = total / (n + 1)
        rate = self.scale * self.scale + 0.5 * max(self.squares[state, action] - mean * total, 0.0)
        variance = rate / self.rng.gamma(1 + 0.5 * n)
        return mean + math.sqrt(variance / (n + 1)) * self.rng.normal()
