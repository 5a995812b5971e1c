"""Chooses a score that tells learning from random play, from how a task pays."""

from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np

from rlx.environments.base import TERMINAL, Environment
from rlx.environments.model import MDP
from rlx.environments.random_play import random_steps
from rlx.metrics.score import ScoreName

SAMPLED_STEPS = 2000


class Pay(NamedTuple):
    """Each is None where rewards differ, or where no such step was seen."""

    on_the_way: float | None = None  # for every step that does not end an episode
    at_the_end: float | None = None  # for every step that does
    can_end: bool = False

    @property
    def longer_is_better(self) -> bool:
        if self.on_the_way is None or self.at_the_end is None:
            return False
        return self.on_the_way > 0 if self.on_the_way else self.at_the_end < 0


def default_score(pay: Pay, counts_steps: bool, has_time_limit: bool, discount: float) -> ScoreName:
    if counts_steps:
        ends_alike = pay.on_the_way and pay.on_the_way == pay.at_the_end
        seeks_unseen_end = (pay.on_the_way or 0) < 0 and has_time_limit and not pay.can_end
        return "return_per_episode" if ends_alike or seeks_unseen_end else "reward_per_step"
    if pay.on_the_way == 0 and pay.at_the_end and not has_time_limit:  # every return is the same
        return "discounted_return" if 0 < discount < 1 else "steps_per_episode"
    return "return_per_episode"


def pay_of(environment: Environment) -> Pay:
    """As the environment states it, from its model, or else from a short random walk."""
    if environment.step_and_end_rewards is not None:
        return Pay(*environment.step_and_end_rewards, can_end=True)
    if environment.model is not None:
        return _from_model(environment.model)
    rewards: dict[bool, set[float]] = {False: set(), True: set()}
    # The runs will report any error, at the right line.
    with suppress(Exception), closing(random_steps(environment, SAMPLED_STEPS)) as steps:
        for reward, end in steps:
            rewards[end == TERMINAL].add(float(reward))
            if len(rewards[False]) > 1 or len(rewards[True]) > 1:
                return Pay(can_end=bool(rewards[True]))
    return Pay(next(iter(rewards[False]), None), next(iter(rewards[True]), None), bool(rewards[True]))


def _from_model(model: MDP) -> Pay:
    """By each pair's mean reward for going on and for ending, as noise around those tells nothing."""
    can_end = bool(model.terminal[model.outcomes["state"]].any())
    return Pay(
        _common_reward(model, ends=False), _common_reward(model, ends=True) if can_end else None, can_end
    )


def _common_reward(model: MDP, ends: bool) -> float | None:
    common = None
    for first, outcomes in model.blocks():
        pairs = np.repeat(np.arange(len(first) - 1), np.diff(first))
        p = outcomes["p"] * (model.terminal[outcomes["state"]] == ends)
        chances = np.bincount(pairs, p)
        means = np.bincount(pairs, p * outcomes["reward"])[chances > 0] / chances[chances > 0]
        if len(means):
            common = means[0] if common is None else common
            if not np.allclose(means, common, 1e-12, 1e-14):
                return None
    return None if common is None else float(f"{common:.12g}")
