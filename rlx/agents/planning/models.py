"""Models learned from experience. Each gives the backed-up value of a pair, and a state's predecessors."""

from typing import Any

import numpy as np

from rlx.agents.planning.tabular import QTable
from rlx.agents.task import Task, Transition
from rlx.kernel import Compiled

NONE = -1  # no link; as a successor, the end of the episode

# A modelled transition. Those that lead to one state form a list, through `next` and `previous`.
LINK = np.dtype([(name, "i4") for name in ("state", "action", "successor", "next", "previous")])
# A pair's counted transitions form another list, through `sibling`.
COUNTED_LINK = np.dtype([*LINK.descr, ("sibling", "i4"), ("count", "i8")])
LAST_VISIT = np.dtype([("model_free", "f8"), ("alpha", "f8"), ("reward", "f8")])
PAIR = np.dtype([("count", "i8"), ("rewards", "f8"), ("first", "i4"), ("slots", "i4")])
UNMODELLED = np.dtype([("count", "i8"), ("model_free", "f8")])


def successor_of(t: Transition) -> int:
    return NONE if t.terminal else t.next_state


class Model(Compiled):
    def __init__(self, task: Task, link: np.dtype[Any], links: int, other_bytes: int) -> None:
        task.reserve(link.itemsize * links + 4 * task.state_count + other_bytes, "the model")
        self.discount = task.discount
        self.links = np.full(links, NONE, link)
        self.first_into = np.full(task.state_count, NONE, np.int32)

    def record(self, t: Transition, q: QTable) -> None:
        raise NotImplementedError

    def value(self, state: int, action: int, q: QTable) -> float:
        """What a backup assigns to a pair that has a sample."""
        raise NotImplementedError

    def ahead(self, number: int, q: QTable) -> float:
        """gamma V(s'), for the state that a link leads to."""
        successor = self.links[number]["successor"]
        return 0.0 if successor == NONE else self.discount * q.max(successor)

    def connect(self, number: int, t: Transition) -> None:
        """Let a link hold this transition, and add it to its successor's list of predecessors."""
        link = self.links[number]
        link["state"], link["action"], link["successor"] = t.state, t.action, successor_of(t)
        if not t.terminal:
            link["previous"], link["next"] = NONE, self.first_into[t.next_state]
            if link["next"] != NONE:
                self.links[link["next"]]["previous"] = number
            self.first_into[t.next_state] = number

    def disconnect(self, number: int) -> None:
        """Take a link off its successor's list of predecessors."""
        link = self.links[number]
        if link["successor"] == NONE:
            return
        if link["next"] != NONE:
            self.links[link["next"]]["previous"] = link["previous"]
        if link["previous"] != NONE:
            self.links[link["previous"]]["next"] = link["next"]
        else:
            self.first_into[link["successor"]] = link["next"]


class LastVisitModel(Model):
    """Q(s,a) = (1 - alpha) F(s,a) + alpha (r + gamma V(s')), for the pair's latest sample.

    The model-free value F sums up the older samples. A backup starts from it, so none is counted twice.
    """

    def __init__(self, task: Task) -> None:
        self.width = task.action_count
        pairs = task.state_count * self.width
        super().__init__(task, LINK, pairs, LAST_VISIT.itemsize * pairs)
        self.visits = np.zeros(pairs, LAST_VISIT)

    def record(self, t: Transition, q: QTable) -> None:
        pair = t.state * self.width + t.action
        visit = self.visits[pair]
        visit["model_free"] = q.value(t.state, t.action)
        visit["alpha"], visit["reward"] = q.step_size(t.state, t.action), t.reward
        self.disconnect(pair)
        self.connect(pair, t)

    def value(self, state: int, action: int, q: QTable) -> float:
        pair = state * self.width + action
        visit = self.visits[pair]
        return (1 - visit["alpha"]) * visit["model_free"] + visit["alpha"] * (
            visit["reward"] + self.ahead(pair, q)
        )


class CountModel(Model):
    """Q(s,a) = (R + gamma sum_j c_j V(s_j)) / sum_j c_j, over the pair's first `slots` successors."""

    def __init__(self, task: Task, slots: int) -> None:
        shape = task.state_count, task.action_count
        self.max_slots = min(slots, task.state_count + 1)
        # All pairs draw their slots from one pool, with room for as many transitions as can occur.
        room = shape[0] * shape[1] * self.max_slots
        room = min(room, task.steps or room, len(task.model.outcomes) if task.model else room)
        super().__init__(task, COUNTED_LINK, room, PAIR.itemsize * shape[0] * shape[1])
        self.pairs, self.used = np.zeros(shape, PAIR), 0
        self.pairs["first"] = NONE

    def record(self, t: Transition, q: QTable) -> None:
        pair = self.pairs[t.state, t.action]
        slot = int(pair["first"])
        while slot != NONE and self.links[slot]["successor"] != successor_of(t):
            slot = self.links[slot]["sibling"]
        if slot == NONE and pair["slots"] < self.max_slots:
            slot = self.new_slot(t)
        if slot == NONE:
            self.record_unmodelled(t, q)
        else:
            self.links[slot]["count"] += 1
            pair["count"] += 1
            pair["rewards"] += t.reward

    def new_slot(self, t: Transition) -> int:
        slot, pair = self.used, self.pairs[t.state, t.action]
        if slot == len(self.links):
            raise ValueError("the environment made more distinct transitions than its own model has")
        self.used += 1
        self.links[slot]["sibling"], self.links[slot]["count"] = pair["first"], 0
        pair["first"] = slot
        pair["slots"] += 1
        self.connect(slot, t)
        return slot

    def record_unmodelled(self, t: Transition, q: QTable) -> None:
        """A sample for which there is no slot is lost."""

    def count(self, state: int, action: int) -> int:
        return self.pairs[state, action]["count"]

    def total(self, state: int, action: int, q: QTable) -> float:
        """The sum of the modelled samples' targets."""
        pair = self.pairs[state, action]
        total, slot = pair["rewards"], int(pair["first"])
        while slot != NONE:
            total += self.links[slot]["count"] * self.ahead(slot, q)
            slot = self.links[slot]["sibling"]
        return total

    def value(self, state: int, action: int, q: QTable) -> float:
        return self.total(state, action, q) / self.count(state, action)


class NTransitionModel(CountModel):
    """Q(s,a) = (m F(s,a) + R + gamma sum_j c_j V(s_j)) / (m + sum_j c_j).

    The model-free value F learns from the m samples for which there was no slot.
    """

    def __init__(self, task: Task, slots: int, initial: float) -> None:
        super().__init__(task, slots)
        task.reserve(UNMODELLED.itemsize * self.pairs.size, "the model-free values")
        self.unmodelled = np.zeros(self.pairs.shape, UNMODELLED)
        self.unmodelled["model_free"] = initial

    def record_unmodelled(self, t: Transition, q: QTable) -> None:
        rest, target = self.unmodelled[t.state, t.action], t.reward + t.discount * q.max(t.next_state)
        rest["count"] += 1
        rest["model_free"] += q.step_size(t.state, t.action) * (target - rest["model_free"])

    def value(self, state: int, action: int, q: QTable) -> float:
        rest = self.unmodelled[state, action]
        samples = rest["count"] + self.count(state, action)
        # As shares, so that an empty model gives exactly F.
        return rest["count"] / samples * rest["model_free"] + self.total(state, action, q) / samples
