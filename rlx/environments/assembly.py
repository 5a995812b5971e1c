"""Puts an MDP together from its transitions."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlx.core.errors import SettingError
from rlx.environments.model import MDP, NOISE, OUTCOME, PAIRS_PER_BLOCK
from rlx.environments.rewards import NO_REWARD, Distribution

MAX_OUTCOMES = 50_000_000  # 1.6 GB, with the sampler's tables
MAX_COPIES = 8
ROUNDING = 1e-6  # how far from 1 probabilities may sum; float32 files need this much


class Transitions(NamedTuple):
    """Arrays with an entry per transition, in any order."""

    pair: NDArray[np.integer]  # state * number of actions + action
    p: NDArray[np.float64]
    to: NDArray[np.integer]
    reward: NDArray[Any]  # the reward itself, or its place in a list of distributions

    def take(self, which: NDArray[Any]) -> "Transitions":
        return Transitions(self.pair[which], self.p[which], self.to[which], self.reward[which])


class NamedOutcome(NamedTuple):
    """A result of an action, with its next state by name."""

    to: str
    reward: Distribution = NO_REWARD
    p: float = 1.0


def assemble(
    states: Sequence[str],
    actions: Sequence[str],
    start: ArrayLike,
    transitions: Transitions,
    distributions: Sequence[Distribution] | None = None,
    **extras: Any,
) -> MDP:
    """The MDP with these transitions. `extras` are its `picture` and `features`."""
    pair_count = len(states) * len(actions)
    check_size(pair_count)
    if np.any(transitions.pair[1:] < transitions.pair[:-1]):
        transitions = transitions.take(np.argsort(transitions.pair, kind="stable"))
    totals = np.bincount(transitions.pair, transitions.p, pair_count)
    if np.any(wrong := ~(np.abs(totals - 1) <= ROUNDING)[transitions.pair] | (transitions.p < 0)):
        state, action = divmod(pair := transitions.pair[wrong.argmax()], len(actions))
        what = f"the outcomes of action '{actions[action]}' in state '{states[state]}'"
        check_probabilities(transitions.p[transitions.pair == pair], what)
    if not transitions.p.all():
        transitions = transitions.take(transitions.p > 0)

    pair, p, to, reward = transitions
    if distributions is None:
        outcomes = np.zeros(len(pair), OUTCOME)
        outcomes["reward"], outcomes["state"] = reward, to
        for low in range(0, len(pair), PAIRS_PER_BLOCK):  # all at once would take a third more memory
            part = slice(low, low + PAIRS_PER_BLOCK)
            outcomes["p"][part] = p[part] / totals[pair[part]]
    else:
        noises = _numbering([distribution.noise for distribution in (NO_REWARD, *distributions)])
        extras["noises"] = np.array(list(noises), NOISE)
        outcomes, source = _branched(reward, distributions, noises)
        outcomes["p"] *= (p / totals[pair])[source]
        outcomes["state"], pair = to[source], pair[source]
    first = np.searchsorted(pair, np.arange(pair_count + 1, dtype=np.promote_types(pair.dtype, np.int32)))

    start = np.asarray(start, float)
    check_probabilities(start, "the start states")
    mdp = MDP(states, actions, start / math.fsum(start[start > 0]), first, outcomes, **extras)
    if len(idle := np.flatnonzero(mdp.terminal & (start > 0))):
        raise SettingError(
            f"an episode can start in state '{states[idle[0]]}', which has no actions and so is terminal. "
            "Give it an action, or start elsewhere."
        )
    return mdp


def assemble_named(
    table: Mapping[str, Mapping[str, Sequence[NamedOutcome]]], start: Mapping[str, float], **extras: Any
) -> MDP:
    """The MDP in `{state: {action: outcomes}}`. States and actions are numbered as they first appear."""
    states = {name: number for number, name in enumerate(table)}
    actions = _numbering([action for choices in table.values() for action in choices])
    entries = [
        (states[state] * len(actions) + actions[action], outcome)
        for state, choices in table.items()
        for action, outcomes in choices.items()
        for outcome in outcomes
    ]
    distributions = _numbering([outcome.reward for _, outcome in entries])
    transitions = Transitions(
        np.array([pair for pair, _ in entries], np.int64),
        np.array([outcome.p for _, outcome in entries], float),
        np.array([states[outcome.to] for _, outcome in entries], np.int64),
        np.array([distributions[outcome.reward] for _, outcome in entries], np.int64),
    )
    chances = [start.get(state, 0.0) for state in states]
    return assemble(tuple(states), tuple(actions), chances, transitions, list(distributions), **extras)


def check_size(outcomes: int) -> None:
    if outcomes > MAX_OUTCOMES:
        raise SettingError(
            f"this model needs {outcomes:,} entries, and rlx holds at most {MAX_OUTCOMES:,}. "
            "Use fewer states, actions or outcomes."
        )


def check_probabilities(p: ArrayLike, what: str, *key: str | int) -> None:
    p = np.asarray(p, float)
    if np.any(p < 0):
        raise SettingError(f"one of {what} has probability {p.min():g}. Give 0 or more.", *key)
    if not abs(p.sum() - 1) <= ROUNDING:
        raise SettingError(f"the probabilities of {what} sum to {p.sum():.9g}. Make them sum to 1.", *key)


def _numbering(items: Sequence[Any]) -> dict[Any, int]:
    return {item: number for number, item in enumerate(dict.fromkeys(items))}


def _branched(
    kinds: NDArray[np.integer], distributions: Sequence[Distribution], noises: Mapping[Any, int]
) -> tuple[NDArray[np.void], NDArray[np.int64] | slice]:
    """The outcomes, as a reward that is a choice of n numbers makes n, and the transition of each."""
    branches = [
        np.array([(1, mean, 0, noises[distribution.noise]) for mean in distribution.means], OUTCOME)
        for distribution in distributions or [NO_REWARD]
    ]
    # Sampling is fastest when all pairs have equally many outcomes, so split the rewards alike.
    common = math.lcm(*map(len, branches))
    if common == 1:
        return np.concatenate(branches)[kinds], slice(None)
    if common <= MAX_COPIES:
        branches = [np.repeat(some, common // len(some)) for some in branches]
    sizes, table = np.array([len(some) for some in branches]), np.concatenate(branches)
    table["p"] = np.repeat(1 / sizes, sizes)
    check_size(int(sizes[kinds].sum()))
    source, place = repeats(sizes[kinds])
    return table[(np.cumsum(sizes) - sizes)[kinds][source] + place], source


def repeats(counts: NDArray[np.integer]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each index repeated `counts` times, and each copy's number: [2, 1] gives [0, 0, 1] and [0, 1, 0]."""
    source = np.repeat(np.arange(len(counts)), counts)
    return source, np.arange(len(source)) - (np.cumsum(counts) - counts)[source]
