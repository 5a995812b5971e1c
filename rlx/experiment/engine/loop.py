"""The interaction loop. There is only this one: it is compiled, and it runs as it stands in a debugger."""

from typing import Any

import numpy as np

from rlx.agents.base import Agent
from rlx.agents.task import Task, Transition
from rlx.environments.base import TERMINAL
from rlx.experiment.engine.run_state import RunState
from rlx.kernel import RefGroup, frozen, pick, unlikely
from rlx.kernel.hints import lowest_bit


def advance(runs: Any, count: int, interleaved: int, steps: int) -> int:
    """Step the first `count` runs, `interleaved` (under 64) at a time, and say how many runs remain."""
    while count and steps:
        active = min(interleaved, count)
        for i in range(active):
            if not runs[i].started:
                runs[i].start()
        steps = step_together(runs, active, steps)
        for i in range(active - 1, -1, -1):
            if not runs[i].goes_on():
                count -= 1
                runs[i] = runs[count]
    return count


def step_together(runs: Any, count: int, steps: int) -> int:
    """Take steps until one of the runs finishes a segment, and say how many are left over.

    Each phase of a step is a short pass over independent runs, so that the CPU overlaps their latencies.
    """
    has_finished_segment = False
    while steps and not has_finished_segment:
        steps -= 1
        for i in range(count):
            runs[i].send_action()
        for i in range(count):
            runs[i].simulate()
        eventful = 0  # a bit per run, as a branch at each episode's end would be mispredicted
        for i in range(count):
            eventful |= runs[i].observe_and_learn() << i
        while eventful:
            has_finished_segment |= runs[lowest_bit(eventful) if count > 1 else 0].handle_events()
            eventful &= eventful - 1
        for i in range(count):
            runs[i].read_preferences()
        for i in range(count):
            runs[i].collect_votes()
        for i in range(count):
            runs[i].weigh()
        for i in range(count):
            runs[i].choose()
        for i in range(count):
            runs[i].deferred_update()
    return steps


# A GPU's thread has one run, and calls these two in turn.


def between_segments(runs: Any, steps: int) -> int:
    if not runs[0].started:
        runs[0].start()
        return 1
    return int(runs[0].goes_on())


def in_segment(runs: Any, steps: int) -> int:
    return step_together(runs, 1, steps)


class Run(RunState):
    """The agent learns from a step, and then chooses its next action."""

    def send_action(self) -> None:
        env = self.env
        env.stepper.begin(env.state, self.agent.action_map.apply(env.action, env.state))

    def simulate(self) -> None:
        self.env.stepper.simulate()
        self.large_tables.prefetch(self.env.stepper.outcome[0])

    def observe_and_learn(self) -> bool:
        """Finish the step, and say whether `handle_events` has something to do."""
        state, action = self.env.state, self.env.action
        next_state, reward, end = self.env.step()
        self.clock.steps_to_event -= 1
        terminal, eventful = end == TERMINAL, end != 0
        if unlikely(self.clock.steps_to_event <= 0 or end > TERMINAL):
            end = self.ending(end)
            terminal, eventful = self.is_terminal(end), True
        self.end = end
        if self.learning:
            discount = pick(terminal, 0.0, self.discount)
            taken = self.agent.action_map.apply(action, state)
            self.observers.observe(Transition(state, taken, reward, discount, next_state, None, terminal))
            self.update(Transition(state, action, reward, discount, next_state, None, terminal))
        return eventful

    def update(self, t: Transition) -> None:
        self.agent.learn(t)

    def deferred_update(self) -> None:
        """What is left of a step once the next action is known."""


class ChooseFirstRun(Run):
    """The next action is chosen before the update, from the old values."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self.state, self.action, self.reward = self.env.state, self.env.action, 0.0
        self.waiting = False

    def update(self, t: Transition) -> None:
        self.state, self.action, self.reward, self.waiting = t.state, t.action, t.reward, True

    def deferred_update(self) -> None:
        if self.waiting:
            self.learn(False)

    def end_episode(self) -> None:
        if self.waiting:  # now, as the next episode's first action must see this update
            if not self.is_terminal(self.end):
                self.choose_now()
            self.learn(self.is_terminal(self.end))
        super().end_episode()

    def learn(self, terminal: bool) -> None:
        self.waiting = False
        env, discount = self.env, 0.0 if terminal else self.discount
        self.agent.learn(
            Transition(self.state, self.action, self.reward, discount, env.state, env.action, terminal)
        )


class SynchronousRun(Run):
    """A step of training is a trial: every legal pair is sampled once, and updated from the old values."""

    def __init__(self, agent: Agent, task: Task, *parts: Any) -> None:
        super().__init__(agent, task, *parts)
        assert task.model is not None
        self.pairs, self.to_commit = frozen(np.argwhere(task.model.legal)), RefGroup(task.to_commit)
        self.drawn = np.zeros(len(self.pairs), int)

    def observe_and_learn(self) -> bool:
        if not self.learning:
            return super().observe_and_learn()
        agent, sampler = self.agent, self.env.stepper.simulator
        for i in range(len(self.pairs)):
            self.drawn[i] = sampler.draw_slot(self.pairs[i, 0], self.pairs[i, 1])
        trial = agent.rng.counter
        for i in range(len(self.pairs)):
            state, action = self.pairs[i, 0], self.pairs[i, 1]
            next_state, reward, end = sampler.outcome(self.drawn[i])
            reward = self.env.noise.apply(reward)
            agent.rng.counter = trial  # a trial's updates share the agent's draws, such as Double Q's coin
            discount = 0.0 if end else self.discount
            agent.learn(Transition(state, action, reward, discount, next_state, None, end == TERMINAL))
        self.to_commit.commit()
        self.clock.steps_to_event -= 1
        return self.clock.steps_to_event <= 0

    def send_action(self) -> None:
        if not self.learning:
            super().send_action()

    def read_preferences(self) -> None:
        if not self.learning:
            super().read_preferences()

    def weigh(self) -> None:
        if not self.learning:
            super().weigh()

    def choose(self) -> None:
        if not self.learning:
            super().choose()
