"""Properties of an MDP: which states an episode can reach, how it can end, and how noisy it is."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from rlx.core.arrays import Floats, Mask
from rlx.environments.model import MDP, RewardNoise

MAX_PLAIN_EDGES = 200_000  # up to here, searching in Python is quicker than importing SciPy
MAX_NAMED_ACTIONS = 8


def endless(mdp: MDP) -> str | None:
    """Names a state that an episode can reach, and from which no terminal state can be reached."""
    sources, targets = _edges(mdp, mdp.legal)
    trapped = ~_reached(mdp.terminal, targets, sources)
    if trapped.any():
        trapped &= _reached(mdp.start > 0, sources, targets)
    if not trapped.any():
        return None
    state = int(np.argmax(trapped * (1 + mdp.start)))
    actions = [f"'{mdp.actions[action]}'" for action in np.flatnonzero(mdp.legal[state]).tolist()]
    shown = ", ".join(actions[:MAX_NAMED_ACTIONS]) + (", ..." if len(actions) > MAX_NAMED_ACTIONS else "")
    return f"no terminal state can be reached from state '{mdp.states[state]}' by its actions ({shown})"


def reachable(mdp: MDP, taken: Mask | None = None) -> Mask:
    """The states that an episode can come to, by any legal action or by those that are taken."""
    return _reached(mdp.start > 0, *_edges(mdp, mdp.legal if taken is None else mdp.legal & taken))


def can_loop(mdp: MDP) -> bool:
    """Whether an episode can come back to a state."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    sources, targets = _edges(mdp, mdp.legal & reachable(mdp)[:, None])
    graph = csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(len(mdp.states),) * 2)
    _, component = connected_components(graph, connection="strong")
    return bool((component[sources] == component[targets]).any())


def longest_episode(mdp: MDP) -> int:
    """In steps, for an MDP that cannot loop."""
    sources, targets = _edges(mdp, mdp.legal)
    states, steps = mdp.start > 0, 0
    while (states & ~mdp.terminal).any():
        states, steps = np.bincount(targets[states[sources]], minlength=len(states)) > 0, steps + 1
    return steps


def reward_deviations(mdp: MDP) -> Floats:
    """The standard deviation of the reward of each legal pair."""
    outcomes, noises = mdp.outcomes, mdp.noises
    noise = (noises["spread"] ** 2 / np.where(noises["kind"] == RewardNoise.UNIFORM, 3, 1))[outcomes["noise"]]
    squares = (outcomes["reward"] - mdp.rewards.ravel()[mdp.pairs]) ** 2 + noise
    return np.sqrt(np.bincount(mdp.pairs, outcomes["p"] * squares, mdp.legal.size))[mdp.legal.ravel()]


def has_random_outcomes(mdp: MDP) -> bool:
    return bool(np.diff(mdp.first).max() > 1 or mdp.noises["spread"][mdp.outcomes["noise"]].any())


def is_deterministic(mdp: MDP) -> bool:
    """Whether a fixed policy gives the same episode every time."""
    return not has_random_outcomes(mdp) and bool(np.count_nonzero(mdp.start) == 1)


def ends_differently(mdp: MDP) -> bool:
    """Whether some ways to end an episode pay more than others, as a goal does beside a pit."""
    endings = mdp.outcomes[mdp.terminal[mdp.outcomes["state"]] & (mdp.outcomes["p"] > 0)]
    return len(np.unique(endings["reward"])) > 1


def _edges(mdp: MDP, taken: Mask) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The states before and after each outcome that can happen."""
    possible = (mdp.outcomes["p"] > 0) & np.repeat(taken.ravel(), np.diff(mdp.first))
    sources = np.repeat(np.arange(len(mdp.states), dtype=np.int32), np.diff(mdp.first[:: len(mdp.actions)]))
    return sources[possible], mdp.outcomes["state"][possible]


def _reached(origins: Mask, sources: NDArray[np.int32], targets: NDArray[np.int32]) -> Mask:
    """The origins, and the states that the edges lead to from them."""
    if len(sources) > MAX_PLAIN_EDGES:
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        graph = csr_array((np.ones(len(sources), bool), (sources, targets)), shape=(len(origins),) * 2)
        return np.isfinite(dijkstra(graph, indices=np.flatnonzero(origins), unweighted=True, min_only=True))
    successors = defaultdict(set)
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        successors[source].add(target)
    reached, waiting = origins.copy(), np.flatnonzero(origins).tolist()
    while waiting:
        new = [state for state in successors[waiting.pop()] if not reached[state]]
        reached[new] = True
        waiting += new
    return reached
