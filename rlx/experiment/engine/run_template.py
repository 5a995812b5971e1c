"""The objects that each run of a job starts as a copy of."""

import contextlib
import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from rlx.agents.base import Agent
from rlx.components.logged import Tally
from rlx.components.overflow import overflowed
from rlx.components.uncompiled import array_bytes
from rlx.core.errors import SettingError
from rlx.core.origins import is_ours
from rlx.core.spaces import Box
from rlx.environments.model_sampler import ModelSampler
from rlx.environments.reward_noise import reward_noise_for
from rlx.experiment.engine.env_state import (
    DiscountedEnvState,
    EnvState,
    PerEpisodeEnvState,
)
from rlx.experiment.engine.guards import Guard, plugin_guard
from rlx.experiment.engine.loop import ChooseFirstRun, Run, SynchronousRun
from rlx.experiment.engine.python_agent import PythonAgent, own_actions
from rlx.experiment.engine.steppers import (
    CheckedStepper,
    LargeModelStepper,
    LegalActionsStepper,
    ModelStepper,
    Stepper,
)
from rlx.experiment.plan import Stage
from rlx.experiment.store import Runs
from rlx.experiment.store.manifest import maker
from rlx.kernel import Stream, call_hook, row
from rlx.kernel.batch import Batch
from rlx.kernel.record import RecordTemplate
from rlx.kernel.stream import first_counters
from rlx.metrics.base import FinishedRuns, Recorder
from rlx.metrics.log import RunLog, mean_by_run
from rlx.metrics.logged import LoggedMetric

if TYPE_CHECKING:
    from rlx.experiment.engine.job import Job

ENVIRONMENT_STREAMS = 2  # the first are the environment's: one for training, and one for tests
MAX_CACHED_OUTCOMES = 2**14  # about what a core's own cache holds


@contextlib.contextmanager
def _empty_as_zeros() -> Iterator[None]:
    """What happens to lie in a plug-in's `np.empty` array would make each template another."""
    usual = np.empty, np.empty_like
    np.empty, np.empty_like = np.zeros, np.zeros_like  # type: ignore[assignment]
    try:
        yield
    finally:
        np.empty, np.empty_like = usual


class RunTemplate:
    """A run that has not begun. A SettingError says why the agent does not suit the task or a metric."""

    def __init__(self, job: "Job") -> None:
        self.job = job
        if job.has_plugin or job.runs_python:
            with job.running_python(), _empty_as_zeros():
                self._build()
        else:
            self._build()

    def _build(self) -> None:
        job = self.job
        self.task = task = job.task()
        logged = [metric for metric in job.metrics.asked_for if isinstance(metric, LoggedMetric)]
        task.tallies.update({metric.quantity.name: Tally() for metric in logged})
        stream, _ = (task.stream() for _ in range(ENVIRONMENT_STREAMS))
        if job.agent.compiled:
            self.agent = actor = job.agent.for_task(task)
        else:
            self.agent = job.agent.for_task(replace(task, streams=[], to_start=[]))
            actor = cast(Agent, PythonAgent(job.agent, self.agent, task, job.chooses_first))
        stepper = self._stepper(stream)
        parts = stepper, reward_noise_for(job.conditions.environment, stream), self._blank_action()
        if job.conditions.scorer.name == "discounted_return":
            env: EnvState = DiscountedEnvState(task.discount, *parts)
        else:
            env = (PerEpisodeEnvState if job.conditions.scorer.is_per_episode else EnvState)(*parts)
        self.recorders = self._recorders()
        for recorder in self.recorders.values():
            call_hook(recorder, "attach_to", stepper.simulator)
        is_own = not all(is_ours(type(part)) for part in job.agent.parts())
        guard = plugin_guard(actor, task.clock, own_actions(self.agent, task)) if is_own else Guard()
        kind = SynchronousRun if task.synchronous else ChooseFirstRun if job.chooses_first else Run
        self.run = kind(actor, task, env, job.schedule, list(self.recorders.values()), guard)

    def _blank_action(self) -> Any:
        """Unless a plug-in says otherwise, its continuous actions are those of the environment."""
        blank, actions = self.agent.blank_action(), own_actions(self.agent, self.task)
        is_default = type(self.agent).blank_action is Agent.blank_action or not self.agent.compiled
        return row(actions.nearest_to_zero) if is_default and isinstance(actions, Box) else blank

    def _stepper(self, stream: Stream) -> Stepper:
        task, environment = self.task, self.job.conditions.environment
        if task.synchronous and task.model is not None:
            simulator: Any = ModelSampler(task.model, stream)
        else:
            simulator = environment.simulator(stream)
        call_hook(simulator, "log_into", task.tallies)
        blank_action = row(task.actions.low) if isinstance(task.actions, Box) else 0
        parts = simulator, copy.copy(self.job.observation_map), blank_action
        if isinstance(simulator, ModelSampler):
            is_large = len(simulator.outcomes) > MAX_CACHED_OUTCOMES and not task.synchronous
            return LargeModelStepper(*parts) if is_large else ModelStepper(*parts)
        if task.legal:
            return LegalActionsStepper(task.legal, task.clock, *parts)
        is_trusted = is_ours(type(environment)) and environment.compiled
        return Stepper(*parts) if is_trusted else CheckedStepper(task.clock, *parts)

    def _recorders(self) -> dict[str, Recorder]:
        recorders = {}
        for metric in self.job.metrics.asked_for:
            try:
                if recorder := metric.recorder(self.agent, self.task, self.job.metrics.pause_times):
                    recorders[metric.name] = recorder
            except SettingError as error:
                raise SettingError(f"{metric.name} cannot be measured here: {error.problem}") from None
        return recorders

    @cached_property
    def record(self) -> RecordTemplate:
        record = RecordTemplate(self.run)
        replace(self.task, reserved=[]).reserve(
            record.nbytes, "all its arrays"
        )  # a plug-in's are not reserved
        return record

    @cached_property
    def agent_bytes(self) -> int:
        return RecordTemplate(self.agent).nbytes if self.job.agent.compiled else array_bytes(self.agent)

    def counters(self, stage: Stage, numbers: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """Where each random stream of each run starts."""
        seeds = [self.job.environment_seed(stage)] * ENVIRONMENT_STREAMS
        seeds += [self.job.seed(stage)] * (len(self.task.streams) - ENVIRONMENT_STREAMS)
        return [first_counters(seed, numbers, position) for position, seed in enumerate(seeds)]

    def seed(self, stage: Stage, number: int) -> None:
        """Make these objects themselves one run, to step as Python."""
        for stream, counters in zip(self.task.streams, self.counters(stage, np.array([number])), strict=True):
            stream.counter = int(counters[0])

    def batch(
        self, stage: Stage, numbers: NDArray[np.int64], memory: NDArray[np.uint8] | None = None
    ) -> Batch:
        batch = Batch(self.record, len(numbers), memory)
        for stream, counters in zip(self.task.streams, self.counters(stage, numbers), strict=True):
            if id(stream) in self.record.places:
                batch.attribute(stream, "counter")[:] = counters
        return batch

    def results(self, batch: Batch, stage: Stage, numbers: NDArray[np.int64], seconds: float) -> Runs:
        """What is stored of finished runs."""
        job, clock = self.job, self.task.clock
        log = RunLog(
            batch.array(self.run.totals),
            batch.array(self.run.episodes),
            job.schedule.names,
            job.schedule.training_ends,
        )
        recorded = {name: batch.array(recorder.log) for name, recorder in self.recorders.items()}
        runs = FinishedRuns(
            log, batch.attribute(self.run, "first_perfect"), job.metrics.pause_times, recorded
        )
        diverged = batch.attribute(clock, "diverged") | (job.has_plugin and overflowed(batch))
        with np.errstate(all="ignore"):  # a diverged run's numbers may be anything
            columns, curves = self._measured(runs)
            curves = {
                name: np.where(diverged[:, None], np.nan, curve).astype(np.float32)
                for name, curve in curves.items()
            }
        training = log.all_training()
        columns = {name: np.where(diverged, np.nan, column) for name, column in columns.items()} | {
            "diverged": diverged,
            "cut_off": log["cut_off"].sum(axis=1),
            "training_episodes": training("episodes"),
            "truncated_episodes": training("episodes") - training("terminals") - training("cut_off"),
            "bytes_per_run": np.full(len(numbers), self.agent_bytes),
            "backups_per_step": 1 + batch.attribute(clock, "backups") / np.maximum(training("steps"), 1),
            "ns_per_step": np.full(len(numbers), seconds * 1e9 / max(log["steps"].sum(), 1)),
        }
        return Runs(job.key, stage, numbers, columns, curves, maker() | job.code.packages)

    def _measured(self, runs: FinishedRuns) -> tuple[dict[str, NDArray[Any]], dict[str, NDArray[Any]]]:
        """The columns and the curves."""
        metrics = self.job.metrics
        curves = {one.curve_name: one.curve(runs) for one in metrics.stored.values() if one.curve_times()}
        columns = {
            column.name: mean_by_run(curves[column.metric.curve_name])
            if column.over_time
            else column.metric.value(runs, column.checkpoint or metrics.context.length)
            for column in metrics.columns
        }
        return columns, curves
