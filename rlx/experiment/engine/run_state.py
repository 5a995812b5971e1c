"""What happens in a run between its ordinary steps: episodes end, and segments begin and end."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from rlx.agents.approximators.table import TableFunction
from rlx.agents.base import Agent
from rlx.agents.ensembles.ensemble import Ensemble
from rlx.agents.task import TRAINING, Task
from rlx.core.origins import is_ours
from rlx.environments.base import TERMINAL, TRUNCATED
from rlx.environments.model_sampler import ILLEGAL
from rlx.experiment.engine.env_state import NEVER, EnvState
from rlx.experiment.engine.guards import Guard
from rlx.experiment.engine.segments import MAX_ENDLESS_EPISODES, NO_PAUSE, SegmentSchedule
from rlx.experiment.engine.steppers import LargeModelStepper
from rlx.kernel import Compiled, ObjectGroup, RefGroup, Rows, Snapshot, call_hook, cold, frozen
from rlx.kernel.snapshot import reachable
from rlx.metrics.base import Recorder
from rlx.metrics.log import EPISODES, TOTALS


def _may_change_in_tests(agent: Agent) -> bool:
    """Most built-in agents only read what they have learned when they act, and so need no copy."""
    if not isinstance(agent, Agent):
        return True
    if isinstance(agent, Ensemble) and is_ours(type(agent)):
        return any(_may_change_in_tests(cast(Agent, member)) for member in agent.voters.items)
    has_hooks = hasattr(agent, "before_test") or type(agent).begin_episode is not Agent.begin_episode
    return has_hooks or not all(is_ours(type(part)) for part in agent.parts())


class RunState(Compiled):
    inline_fields = ("clock",)

    def __init__(
        self,
        agent: Agent,
        task: Task,
        env: EnvState,
        schedule: SegmentSchedule,
        recorders: Sequence[Recorder],
        guard: Guard,
    ) -> None:
        self.agent, self.env, self.clock, self.guard = agent, env, task.clock, guard
        self.to_start, self.recorders = RefGroup(task.to_start), ObjectGroup(recorders)
        self.observers = RefGroup(recorder for recorder in recorders if hasattr(recorder, "observe"))
        parts = reachable([agent], set()) if isinstance(env.stepper, LargeModelStepper) else ()
        self.large_tables = RefGroup(part for part in parts if isinstance(part, TableFunction))
        self.discount, self.limit_is_terminal = task.discount, schedule.train.time_limit_is_terminal

        # Tests and measurements work on the run's own objects, which are saved before and restored after.
        training_stream, self.test_stream, *agent_streams = task.streams
        self.env_stream, self.agent_streams = RefGroup([training_stream]), RefGroup(agent_streams)
        self.looks_at_agent = any(recorder.looks_at_agent for recorder in recorders)
        is_looked_at = self.looks_at_agent or schedule.test is not None
        has_own_metric = any(
            not is_ours(type(getattr(recorder, "metric", recorder))) for recorder in recorders
        )
        copied = [agent] if is_looked_at and (has_own_metric or _may_change_in_tests(agent)) else []
        self.saved_agent = Snapshot(copied, leaving_out=[task.clock, *task.streams, env])
        self.saved_env = Snapshot([env, *agent_streams], leaving_out=[task.clock])

        self.segments, self.segment = frozen(schedule.segments), 0
        self.totals = Rows(np.zeros((len(self.segments), len(TOTALS))))  # of each segment
        self.episodes = Rows(
            np.zeros((len(self.segments) if hasattr(env, "log_episodes") else 0, 2 * len(EPISODES)))
        )
        self.last_step, self.last_episode = NEVER, NEVER  # of this segment
        self.expires = NEVER  # the step at which this episode is cut off
        self.first_perfect = -1  # the step at which the first training episode to last to its limit began
        self.end = 0  # how the latest step ended its episode
        self.started, self.learning = False, True

    # Choosing an action. An agent may split that into passes, so that the CPU can overlap several runs.

    def read_preferences(self) -> None:
        call_hook(self.agent, "read_preferences", self.env.state)

    def collect_votes(self) -> None:
        call_hook(self.agent, "collect_votes", self.env.state)

    def weigh(self) -> None:
        call_hook(self.agent, "weigh", self.env.state)

    def choose(self) -> None:
        self.guard.check_weights()
        self.env.action = self.guard.checked(self.agent.choose(self.env.state))

    @cold
    def choose_now(self) -> None:
        """All of those passes at once."""
        self.read_preferences()
        self.collect_votes()
        self.weigh()
        self.choose()

    # Episodes

    @cold
    def ending(self, end: int) -> int:
        """How the episode ends at this step, if at all, once the time limit is taken into account."""
        if end == ILLEGAL and not self.clock.diverged:
            raise ValueError("the agent chose an action that is not legal in its state")
        if not end and self.clock.now >= self.expires:
            self.env.cut_off += self.segments[self.segment]["limit_is_for_safety"]
            if self.learning and self.env.cut_off >= MAX_ENDLESS_EPISODES:
                raise TimeoutError
            return TRUNCATED
        return end

    def is_terminal(self, end: int) -> bool:
        return end == TERMINAL or (end == TRUNCATED and self.limit_is_terminal)

    def handle_events(self) -> bool:
        """End the episode if it is over, and say whether the segment is."""
        if self.end:
            self.end_episode()
        return self.segment_finished()

    def end_episode(self) -> None:
        if self.learning:
            self.agent.end_episode()
            self.clock.episodes += 1
            if self.end != TERMINAL and self.first_perfect < 0:
                self.first_perfect = self.env.began - self.clock.test_steps
        self.env.close_episode(self.end, self.clock.now)
        self.begin_episode()
        self.schedule_event(self.env.began)

    def begin_episode(self) -> None:
        self.env.restart(self.clock.now)
        self.agent.begin_episode(self.env.state)

    def schedule_event(self, since: int) -> None:
        """The next one is the time limit, counted from a step, or the end of the segment."""
        self.expires = since + self.segments[self.segment]["limit"]
        self.clock.schedule_event(min(self.expires, self.last_step))

    # Segments

    def segment_finished(self) -> bool:
        clock = self.clock
        return clock.now >= self.last_step or self.env.episodes >= self.last_episode or clock.diverged

    def goes_on(self) -> bool:
        """Move to the next segment if this one is over, and say whether the run has more steps to take."""
        return not self.segment_finished() or self.next_segment()

    @cold
    def start(self) -> None:
        self.started = True
        self.env.stepper.start()
        self.to_start.start()
        self.agent.start()
        self.begin_segment()

    @cold
    def begin_segment(self) -> None:
        segment, now = self.segments[self.segment], self.clock.now
        self.learning = segment["mode"] == TRAINING
        self.clock.mode, self.clock.restriction = segment["mode"], segment["restriction"]
        if not self.learning:
            self.begin_test(segment["uses_env_copy"])
        if segment["restarts"]:
            self.begin_episode()
        if segment["chooses_anew"]:
            self.choose_now()
        self.last_step, self.last_episode = now + segment["steps"], self.env.episodes + segment["episodes"]
        self.schedule_event(now if segment["limit_is_for_safety"] else self.env.began)
        self.totals[self.segment] = -self.env.totals(now)
        call_hook(self.env, "begin_segment")

    @cold
    def next_segment(self) -> bool:
        """Close the present segment, and say whether there is another."""
        segment, now = self.segments[self.segment], self.clock.now
        self.totals[self.segment] += self.env.totals(now)
        call_hook(self.env, "log_episodes", self.episodes, self.segment, now)
        if not self.learning:
            self.end_test(segment["uses_env_copy"], now - self.clock.segment_began)
        self.clock.segment_began = now
        if segment["ends_training"]:
            self.prepare_agent_for_test()
        if segment["pause"] != NO_PAUSE:
            self.record_metrics(segment["pause"])
        self.segment += 1
        if self.segment == len(self.segments) or self.clock.diverged:
            call_hook(self.agent, "close_run")
            call_hook(self.env.stepper.simulator, "close_run", self.clock)
            return False
        self.begin_segment()
        return True

    # Tests and measurements

    @cold
    def prepare_agent_for_test(self) -> None:
        call_hook(self.agent, "before_test")

    def copy_agent(self) -> None:
        self.saved_agent.save()
        call_hook(self.agent, "switch_to_copy")
        self.prepare_agent_for_test()

    def restore_agent(self) -> None:
        call_hook(self.agent, "switch_to_original")
        self.saved_agent.restore()

    def begin_test(self, uses_env_copy: bool) -> None:
        if uses_env_copy:
            self.saved_env.save()
        self.copy_agent()
        if uses_env_copy:  # with random numbers of its own, for the environment and for the agent
            self.env_stream.exchange(self.test_stream)
            self.agent_streams.branch_off()
            call_hook(self.env.stepper.simulator, "begin_test")

    def end_test(self, uses_env_copy: bool, steps: int) -> None:
        self.clock.test_steps += steps
        if uses_env_copy:
            self.env_stream.exchange(self.test_stream)
            call_hook(self.env.stepper.simulator, "end_test")
            self.saved_env.restore()
            self.env.began += steps  # the training episode has not aged
        self.restore_agent()

    def record_metrics(self, pause: int) -> None:
        if self.looks_at_agent:
            self.saved_env.save()
            self.copy_agent()
        self.recorders.record(self.agent, pause)
        if self.looks_at_agent:
            self.restore_agent()
            self.saved_env.restore()
