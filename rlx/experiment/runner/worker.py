"""Computes runs of one job in this process."""

import contextlib
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from rlx.core.errors import InputError
from rlx.experiment.engine.job import Job
from rlx.experiment.engine.loop import advance
from rlx.experiment.engine.run_template import RunTemplate
from rlx.experiment.engine.segments import MAX_ENDLESS_EPISODES, MAX_TRAINING_EPISODE
from rlx.experiment.plan import Stage, value_text
from rlx.experiment.runner.interruption import never, run_stoppably, wait_awake
from rlx.experiment.runner.late_inputs import noting_inputs, with_late_inputs
from rlx.experiment.store import Runs
from rlx.kernel.batch import Batch
from rlx.kernel.cache import kernel_for
from rlx.kernel.layout import Struct
from rlx.kernel.machine import Kernel, Raised

MAX_INTERLEAVED, MIN_INTERLEAVED = 16, 2
CACHED_BYTES = 2**14  # what interleaved runs read at every step should fit the fastest cache
MAX_INTERLEAVED_BYTES = 2**27
SECONDS_PER_CALL = 0.05  # then compiled code returns, for progress and Ctrl-C


# Windows counts a thread's time in ticks of 16 ms, which is longer than many a batch.
_cpu_time = time.perf_counter if sys.platform == "win32" else time.thread_time


def interleave(template: RunTemplate) -> int:
    """How many runs to step side by side."""
    if template.record.callbacks or template.task.synchronous or getattr(template.agent, "plans", False):
        return 1  # such steps are too long to overlap
    record = template.record
    networks = sum(values.nbytes for values in record.stored.values() if values.dtype == np.float32)
    cached = max(MIN_INTERLEAVED, CACHED_BYTES // (record.graph.layout.nbytes + networks))
    return max(1, min(MAX_INTERLEAVED, cached, MAX_INTERLEAVED_BYTES // record.nbytes))


class Worker:
    """Several threads may share one."""

    def __init__(
        self,
        while_compiling: Callable[[], contextlib.AbstractContextManager[object]] = contextlib.nullcontext,
        threads: int = 1,
    ) -> None:
        self.while_compiling = while_compiling
        self.template = lru_cache(maxsize=threads + 1)(verified_template)
        self._kernels: dict[Struct, Future[Kernel]] = {}
        self._compiler = ThreadPoolExecutor(1)  # inside LLVM, the main thread would be deaf to Ctrl-C

    def kernel(self, template: RunTemplate) -> Kernel:
        record = template.record
        if (kernel := self._kernels.get(key := record.graph.layout)) is None:
            kernel = self._kernels[key] = self._compiler.submit(
                kernel_for, advance, record, while_compiling=self.while_compiling
            )
        wait_awake([kernel])
        return kernel.result()

    def compute(
        self,
        job: Job,
        stage: Stage,
        numbers: NDArray[np.int64],
        progress: Callable[[float], None] | None = None,
        is_cancelled: Callable[[], bool] = never,
    ) -> tuple[Runs, float]:
        """The runs, and the seconds that they took apart from compiling.

        `progress` is often told how many runs' worth of work is done so far.
        """
        template = self.template(job)
        kernel = self.kernel(template)
        began = time.perf_counter()
        batch = template.batch(stage, numbers)
        seconds = run_stoppably(partial(finish, kernel, template, batch, progress=progress), is_cancelled)
        runs = template.results(batch, stage, numbers, seconds)
        return with_late_inputs(runs, job), time.perf_counter() - began

    def replay(self, job: Job, stage: Stage, number: int) -> RunTemplate:
        """The objects of one run as they are at its end."""
        template = verified_template(job)
        batch = template.batch(stage, np.array([number]))
        run_stoppably(partial(finish, self.kernel(template), template, batch), never)
        batch.unpack(0)
        return template


def verified_template(job: Job) -> RunTemplate:
    template = RunTemplate(job)
    if job.has_plugin and template.record.digest != job.starting_data.record:
        raise InputError(
            "A plug-in's setup() now gives other values than when the runs were named. Something that it "
            "reads has changed, or is not the same on this machine. Run the experiment again."
        )
    return template


def finish(
    kernel: Kernel,
    template: RunTemplate,
    batch: Batch,
    should_stop: Callable[[], bool],
    progress: Callable[[float], None] | None = None,
) -> float:
    """Step a batch to its end, and return the processor time that this took."""
    addresses, left, rounds, cpu_before = batch.addresses.copy(), len(batch.addresses), 1, _cpu_time()
    interleaved = interleave(template)
    with running(template.job):
        while left and not should_stop():
            began = time.perf_counter()
            left = kernel(addresses, left, interleaved, rounds, should_stop=should_stop)
            speed = rounds / max(time.perf_counter() - began, 1e-7)
            rounds = int(max(1, min(speed * SECONDS_PER_CALL, 1024 * rounds)))
            if progress and left:
                progress(batch.attribute(template.run, "segment").sum() / len(template.run.segments))
    return _cpu_time() - cpu_before


@contextlib.contextmanager
def running(job: Job) -> Iterator[None]:
    """Surrounds calls of a job's kernel, and explains what fails in them."""
    try:
        with contextlib.ExitStack() as stack:
            if job.runs_python:
                stack.enter_context(job.running_python())
                stack.enter_context(noting_inputs(job))
            yield
    except Raised as error:
        if isinstance(error.error, TimeoutError):
            raise InputError(
                f"Training keeps reaching the safety limit. In one run of "
                f"{value_text(job.agent.identity())}, "
                f"{MAX_ENDLESS_EPISODES} episodes had not ended after {MAX_TRAINING_EPISODE:,} steps. Set "
                "`train.max_episode_steps`, or count training in `steps`. Finished runs are stored."
            ) from None
        raise InputError(
            f"{error}\n`rlx run --debug` runs without compiling, and shows the traceback."
        ) from None
    except InputError:
        raise
    except (Exception, SystemExit) as error:  # from Python that the kernel called
        raise InputError(f"A run failed.\n{_traceback_outside_rlx(error)}") from error


def _traceback_outside_rlx(error: BaseException) -> str:
    """As text, which reaches the user from any process, as an exception of the user's own class may not."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").startswith("rlx."):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames or error.__traceback__)).rstrip()


def interpret(job: Job, stage: Stage, number: int) -> Runs:
    """One run as plain Python, for `print` and debuggers. It is some thousand times slower."""
    template, numbers = RunTemplate(job), np.array([number])
    template.seed(stage, number)
    began = _cpu_time()
    with job.running_python(), np.errstate(all="ignore"):
        advance([template.run], 1, 1, -1)
    return template.results(Batch(template.record, 1), stage, numbers, _cpu_time() - began)
