"""Samples transitions from a finite MDP, in constant time, by Walker's alias method."""

import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rlx.environments.model import MDP, RewardNoise
from rlx.kernel import Compiled, Stream, cold, frozen, pick, unlikely

# A pair has a slot per outcome. One is drawn uniformly, and yields to its alias on a draw past its threshold.
SLOT = np.dtype([("threshold", "i4"), ("alias", "u4")])
PAIR = np.dtype([("first", "u4"), ("count", "u4")])
WHOLE_SLOT = 2**32
ILLEGAL = 3  # how an episode ends on an action that its state does not have
UNIFORM = int(RewardNoise.UNIFORM)

_tables: weakref.WeakKeyDictionary[MDP, tuple[NDArray[Any], ...]] = weakref.WeakKeyDictionary()


class ModelSampler(Compiled):
    def __init__(self, mdp: MDP, rng: Stream) -> None:
        if mdp not in _tables:
            _tables[mdp] = tuple(map(frozen, (*_tabulate(mdp), mdp.outcomes, mdp.noises, mdp.terminal)))
        self.pairs, self.slots, self.starts, self.outcomes, self.noises, self.terminal = _tables[mdp]
        self.rng = rng
        self.state = 0

    def reset(self) -> int:
        self.state = self.starts[self.draw_slot(len(self.pairs) - 1, 0) - len(self.outcomes)]
        return self.state

    def step(self, action: int) -> tuple[int, float, int]:
        state, reward, end = self.draw(self.state, action)
        self.state = state
        return state, reward, end

    def draw(self, state: int, action: int) -> tuple[int, float, int]:
        """The next state, the reward, and whether that state is terminal."""
        return self.outcome(self.draw_slot(state, action))

    def draw_slot(self, state: int, action: int) -> int:
        pair = self.pairs[state, action]
        offset, word = self.rng.split(pair["count"])
        drawn = pair["first"] + offset
        slot = self.slots[drawn]
        return pick(word >> 32 < slot["threshold"], drawn, slot["alias"])

    def outcome(self, slot: int) -> tuple[int, float, int]:
        if unlikely(slot >= len(self.outcomes)):
            return 0, 0.0, ILLEGAL
        outcome = self.outcomes[slot]
        state, reward = int(outcome["state"]), outcome["reward"]
        if unlikely(outcome["noise"]):
            reward += self._noise(outcome["noise"])
        return state, reward, int(self.terminal[state])

    @cold
    def _noise(self, number: int) -> float:
        noise = self.noises[number]
        unit = self.rng.between(-1.0, 1.0) if noise["kind"] == UNIFORM else self.rng.normal()
        return noise["spread"] * unit


def _tabulate(mdp: MDP) -> tuple[NDArray[Any], ...]:
    """The pairs, their slots, and the start states.

    After the outcomes' slots come those of the starts, which an extra state's first action draws. Illegal
    pairs share a last one.
    """
    starts, count = np.flatnonzero(mdp.start), len(mdp.outcomes)
    slots = np.zeros(count + len(starts) + 1, SLOT)
    _fill_aliases(slots, count, mdp.start[starts], np.array([0, len(starts)]))
    _fill_aliases(slots, len(slots) - 1, np.ones(1), np.array([0, 1]))
    for first, outcomes in mdp.blocks():
        _fill_aliases(slots, first[0], outcomes["p"], first)

    pairs = np.zeros((len(mdp.states) + 1, len(mdp.actions)), PAIR)
    pairs["count"][:-1] = np.diff(mdp.first).reshape(mdp.legal.shape)
    pairs["first"][:-1] = np.where(mdp.legal, mdp.first[:-1].reshape(mdp.legal.shape), len(slots) - 1)
    pairs[-1, 0] = count, len(starts)
    return pairs, slots, starts


def _fill_aliases(slots: NDArray[Any], place: int, p: NDArray[np.float64], edges: NDArray[np.int64]) -> None:
    """For the groups of outcomes between the edges, whose slots start at `place`."""
    if len(p):
        kept, aliases = alias_table(p, (counts := np.diff(edges))[counts > 0])
        own = slots[place : place + len(p)]
        own["alias"], own["threshold"] = place + aliases, np.minimum(kept, WHOLE_SLOT - 1) - WHOLE_SLOT // 2


def alias_table(
    p: NDArray[np.float64], counts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """How much of its slot each outcome keeps, and who gets the rest, for consecutive groups of outcomes.

    The gaps of the light outcomes, laid end to end, are filled by the excess of the heavy ones. A heavy one
    that gives too much is in turn topped up by the next. In integers each group balances exactly.
    """
    firsts = np.cumsum(counts) - counts
    masses = np.rint(p * np.repeat(counts / np.add.reduceat(p, firsts), counts) * WHOLE_SLOT).astype(np.int64)
    largest = np.flatnonzero(masses == np.repeat(np.maximum.reduceat(masses, firsts), counts))
    masses[largest[np.searchsorted(largest, firsts)]] += counts * WHOLE_SLOT - np.add.reduceat(masses, firsts)

    light, heavy = np.flatnonzero(masses < WHOLE_SLOT), np.flatnonzero(masses > WHOLE_SLOT)
    gaps = np.concatenate([[0], np.cumsum(WHOLE_SLOT - masses[light])])
    excess = np.cumsum(masses[heavy] - WHOLE_SLOT)
    aliases = np.arange(len(p))
    aliases[light] = heavy[np.searchsorted(excess, gaps[:-1], side="right")]
    overdrawn = gaps[np.searchsorted(gaps, excess)] - excess
    masses[heavy] = WHOLE_SLOT - overdrawn
    aliases[heavy[overdrawn > 0]] = heavy[np.flatnonzero(overdrawn) + 1]
    return masses, aliases
