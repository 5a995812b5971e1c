"""Prioritized sweeping, and the methods that differ only in the model that it sweeps."""

from typing import Literal

import numpy as np

from rlx.agents.parts.schedules import Schedule
from rlx.agents.planning.models import NONE, CountModel, LastVisitModel, Model, NTransitionModel
from rlx.agents.planning.queue import EMPTY, PriorityQueue
from rlx.agents.planning.replay import MAX_PLANNING_STEPS
from rlx.agents.planning.tabular import QTable, TableAgent
from rlx.agents.task import Task, Transition
from rlx.components import register, setting
from rlx.core.errors import SettingError
from rlx.kernel import pick


class SweepingAgent(TableAgent):
    """Prioritized sweeping: the states whose values changed most have their predecessors backed up first.

    The queue is kept from one episode to the next.
    """

    plans = True
    revision = 2

    planning_steps: int = setting(
        5, "K, the most states per step whose predecessors are backed up", ge=0, le=MAX_PLANNING_STEPS
    )
    threshold: float = setting(1e-5, "theta; a smaller change of a state's value is not passed back", ge=0)

    def plan_with(self, task: Task, q: QTable, model: Model) -> None:
        items = self.queue_length(task)
        task.reserve(18 * items + 8 * task.state_count, "the priority queue")
        self.q, self.model, self.queue = q, model, PriorityQueue(items)
        self.passed_back = q.function.rows.data[:, 0].copy()  # each state's value as its predecessors know it

    def queue_length(self, task: Task) -> int:
        return task.state_count

    def learn(self, t: Transition) -> None:
        self.model.record(t, self.q)
        self.back_up(t.state, t.action)
        self.sweep()

    def back_up(self, state: int, action: int) -> None:
        self.revalue(state, action)
        self.prioritise(state)

    def revalue(self, state: int, action: int) -> None:
        self.q.assign(state, action, self.model.value(state, action, self.q))

    def prioritise(self, state: int) -> None:
        change = abs(self.q.max(state) - self.passed_back[state])
        self.queue.put(state, pick(change > self.threshold, change, 0.0))

    def sweep(self) -> None:
        for _ in range(self.planning_steps):
            state = self.queue.pop()
            if state == EMPTY:
                break
            self.passed_back[state] = self.q.max(state)
            self.back_up_predecessors(state)

    def back_up_predecessors(self, state: int) -> None:
        """In two passes, as a CPU stalls on reading a row of values just after one of them changed."""
        links, number = self.model.links, self.model.first_into[state]
        while number != NONE:
            self.revalue(int(links[number]["state"]), int(links[number]["action"]))
            self.clock.backups += 1
            number = links[number]["next"]
        number = self.model.first_into[state]
        while number != NONE:
            self.prioritise(int(links[number]["state"]))
            number = links[number]["next"]


class Planner(SweepingAgent):
    initial_value: float = setting(0.0, "where all values start")


class PairPlanner(Planner):
    """Queues pairs rather than states, so that each step's backups are capped (van Seijen et al., 2011)."""

    revision = 3

    planning_steps: int = setting(
        19, "K, the most backups per step after that of the pair just tried", ge=0, le=MAX_PLANNING_STEPS
    )

    def queue_length(self, task: Task) -> int:
        return task.state_count * task.action_count

    def plan_with(self, task: Task, q: QTable, model: Model) -> None:
        super().plan_with(task, q, model)
        self.width = task.action_count

    def back_up(self, state: int, action: int) -> None:
        self.revalue(state, action)
        self.queue.put(state * self.width + action, 0.0)
        change = abs(self.q.max(state) - self.passed_back[state])
        if change > self.threshold:
            self.passed_back[state] = self.q.max(state)
            number = self.model.first_into[state]
            while number != NONE:
                link = self.model.links[number]
                self.queue.promote(int(link["state"]) * self.width + int(link["action"]), change)
                number = link["next"]

    def sweep(self) -> None:
        for _ in range(self.planning_steps):
            pair = self.queue.pop()
            if pair == EMPTY:
                break
            self.back_up(pair // self.width, pair % self.width)
            self.clock.backups += 1


class BestMatch(PairPlanner):
    alpha: Schedule = setting(0.1, "step size of the model-free values")

    def table(self, task: Task) -> QTable:
        return QTable(task, self.mask, self.initial_value, self.alpha)


@register("best_match_lvm")
class BestMatchLVM(BestMatch):
    """Sweeps Q(s,a) = (1 - alpha) F(s,a) + alpha (r + gamma V(s')), over each pair's latest sample.

    F is the model-free value of its older samples. Best-match learning with a last-visit model, after
    van Seijen, Whiteson, van Hasselt and Wiering (2011).
    """

    def setup(self, task: Task) -> None:
        self.plan_with(task, self.table(task), LastVisitModel(task))


@register("best_match_ntm")
class BestMatchNTM(BestMatch):
    """Sweeps a model of n successors per pair, joined to a model-free value of all other samples.

    Best-match learning with an n-transition model, after van Seijen, Whiteson, van Hasselt and Wiering
    (2011).
    """

    successors: int = setting(2, "n, the successors that each pair models; 0 is Q-learning", ge=0, le=10**9)

    def setup(self, task: Task) -> None:
        self.plan_with(task, self.table(task), NTransitionModel(task, self.successors, self.initial_value))


@register("sparse_model")
class SparseModel(PairPlanner):
    """Sweeps a model of each pair's first n successors, and discards all other samples.

    It is biased if a pair has more. Reconstructed as the baseline for best_match_ntm.
    """

    successors: int = setting(2, "n, the successors that each pair models", ge=1, le=10**9)

    def setup(self, task: Task) -> None:
        if task.model and "successors" not in self.given:
            most = int(np.diff(task.model.transitions.indptr).max())
            if most > self.successors:
                raise SettingError(
                    f"sparse_model keeps {self.successors} successors of a pair, and here one has {most}. "
                    "With such a biased model it can do worse than random play. Use best_match_ntm, or "
                    "give `successors`."
                )
        self.plan_with(task, QTable(task, self.mask, self.initial_value), CountModel(task, self.successors))


@register("prioritized_sweeping")
class PrioritizedSweeping(Planner):
    """Learns a full model, and first backs up the predecessors of the states that changed most.

    After Sutton and Barto (2018), Section 8.4, but with a queue of states rather than of pairs.
    """

    outcomes: Literal["all", "latest"] = setting(
        "all", "count all of a pair's outcomes, or keep the latest, which suits only deterministic tasks"
    )

    def setup(self, task: Task) -> None:
        model = CountModel(task, task.state_count + 1) if self.outcomes == "all" else LastVisitModel(task)
        self.plan_with(task, QTable(task, self.mask, self.initial_value), model)
