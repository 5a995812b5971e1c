"""The one representation of a finite MDP."""

import hashlib
import itertools
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class RewardNoise(IntEnum):
    """How an outcome's reward varies around its mean."""

    NONE = 0
    UNIFORM = 1  # within `spread` of the mean
    NORMAL = 2  # with standard deviation `spread`


NOISE = np.dtype([("kind", "i8"), ("spread", "f8")])
OUTCOME = np.dtype([("p", "f8"), ("reward", "f8"), ("state", "i4"), ("noise", "i4")])  # a place in `noises`
# Seeds derive from a model's digest, so it hashes outcomes in this form, however they are held.
HASHED_OUTCOME = np.dtype([("p", "f8"), ("state", "i8"), ("reward", "f8"), ("spread", "f8"), ("kind", "i8")])
PAIRS_PER_BLOCK = 2**14


@dataclass(frozen=True, eq=False)
class MDP:
    """A finite MDP, stored sparsely.

    The pair (s, a) is number `s * len(actions) + a`, and its outcomes are
    `outcomes[first[pair]:first[pair + 1]]`. A pair without outcomes is illegal, and a state
    without a legal action is terminal.
    """

    states: Sequence[str]
    actions: Sequence[str]
    start: NDArray[np.float64]  # the probability of starting in each state
    first: NDArray[np.int64]
    outcomes: NDArray[np.void]
    picture: tuple[str, ...] | None = None  # a grid's rows as text; state `row * width + column` is a cell
    features: NDArray[np.float64] | None = None  # a row per state, for approximators; one-hot if None
    noises: NDArray[np.void] = field(default_factory=lambda: np.zeros(1, NOISE))  # the first is none

    @cached_property
    def digest(self) -> str:
        """A hash of all that a run can depend on, the order of states and actions included."""
        digest = hashlib.sha256(json.dumps([list(self.states), list(self.actions)]).encode())
        outcomes = (self._as_hashed(block) for _, block in self.blocks())
        for array in itertools.chain([self.start, self.first], outcomes, [self.features]):
            if array is not None:
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:32]

    def _as_hashed(self, outcomes: NDArray[np.void]) -> NDArray[np.void]:
        noises = self.noises[outcomes["noise"]]
        columns = outcomes["p"], outcomes["state"], outcomes["reward"], noises["spread"], noises["kind"]
        return np.rec.fromarrays(columns, HASHED_OUTCOME)

    @cached_property
    def legal(self) -> NDArray[np.bool_]:
        """Whether each action (column) may be taken in each state (row)."""
        return (np.diff(self.first) > 0).reshape(len(self.states), len(self.actions))

    @cached_property
    def terminal(self) -> NDArray[np.bool_]:
        return np.diff(self.first[:: len(self.actions)]) == 0

    def blocks(self) -> Iterator[tuple[NDArray[np.int64], NDArray[np.void]]]:
        """Parts of `first`, each with its outcomes. Working through these takes little memory."""
        for pair in range(0, len(self.first) - 1, PAIRS_PER_BLOCK):
            first = self.first[pair : pair + PAIRS_PER_BLOCK + 1]
            yield first, self.outcomes[first[0] : first[-1]]

    def stuck_state(self, allowed: NDArray[np.bool_]) -> str | None:
        """The first state, terminal ones aside, that has no legal action among the allowed ones."""
        stuck = np.flatnonzero(~self.terminal & ~(self.legal & allowed).any(axis=1))
        return self.states[stuck[0]] if len(stuck) else None

    @cached_property
    def pairs(self) -> NDArray[np.int64]:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(self.legal.size), np.diff(self.first))

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        """The expected reward of each state (row) and action (column)."""
        weighted = self.outcomes["p"] * self.outcomes["reward"]
        return np.bincount(self.pairs, weighted, self.legal.size).astype(float).reshape(self.legal.shape)

    @cached_property
    def transitions(self) -> "csr_array":
        """The probability of each next state (column) after each pair (row)."""
        from scipy.sparse import csr_array  # slow to import, and most runs never need it

        entries = (self.outcomes["p"].copy(), self.outcomes["state"].copy(), self.first.copy())
        matrix = csr_array(entries, shape=(self.legal.size, len(self.states)))
        matrix.sum_duplicates()
        return matrix
