"""The GPU's code for every algorithm: NVIDIA's assembler takes it, and it leaves the CPU's bits."""

import importlib.util
import subprocess
from pathlib import Path

import numpy as np
import pytest

from rlx.experiment.engine.loop import between_segments, in_segment
from rlx.experiment.engine.run_template import RunTemplate
from rlx.experiment.runner.interruption import never
from rlx.experiment.runner.worker import Worker, finish
from rlx.kernel.batch import aligned_records
from rlx.kernel.cache import ptx_for
from rlx.kernel.gpu.card import Card, Launch
from rlx.kernel.gpu.placement import FINISHED, RUNNING, Placement
from tests.harness import only_job
from tests.test_contracts import ALGORITHMS, job_of

RUNS = np.arange(3)
# Each differs from another algorithm by a line or two of arithmetic, and the emulation is slow.
NEAR_COPIES = {
    "batch_monte_carlo",
    "differential_sarsa",
    "emphatic_td",
    "monte_carlo_es",
    "n_step_sarsa",
    "n_step_expected_sarsa",
    "true_online_td",
}


def template_of(name):
    template = RunTemplate(job_of(name))
    if template.record.callbacks:
        pytest.skip(f"{name} calls Python, and so stays on the CPU")
    return template


def ptx_of(template):
    return ptx_for(in_segment, between_segments, Placement.of(template.record))


def assert_leaves_the_cpus_bits(template):
    record = template.record
    found, wanted = (aligned_records(len(RUNS), record.stride) for _ in range(2))
    found[:] = wanted[:] = 0
    launch = Launch(Card(), ptx_of(template), [template.batch("fresh", RUNS, found)], found)
    while (launch.statuses == RUNNING).any():
        launch.advance(97, never)
    launch.collect()
    finish(Worker().kernel(template), template, batch := template.batch("fresh", RUNS, wanted), never)

    found, wanted = found.view(np.int64), wanted.view(np.int64)
    is_link = np.abs(wanted - batch.addresses[:, None]) < record.stride  # a test's copy has links too
    is_shared = np.isin(wanted, [values.ctypes.data for values in record.shared.values()])
    wanted = np.where(is_link, wanted - batch.addresses[:, None], wanted)
    assert (launch.statuses == FINISHED).all()
    np.testing.assert_array_equal(found[~is_shared], wanted[~is_shared])


@pytest.mark.parametrize("name", ALGORITHMS)
def test_without_a_card(name, emulated, tmp_path):
    template = template_of(name)
    if name not in NEAR_COPIES:
        assert_leaves_the_cpus_bits(template)

    wheels = importlib.util.find_spec("nvidia")
    folders = wheels.submodule_search_locations if wheels else []
    if not (found := [path for folder in folders for path in Path(folder).glob("cuda_nvcc/bin/ptxas*")]):
        pytest.skip("NVIDIA has no assembler for this system")
    (tmp_path / "runs.ptx").write_text(ptx_of(template))
    subprocess.run([found[0], "-arch=sm_90", "-O0", "runs.ptx"], cwd=tmp_path, check=True)


def test_a_large_model_with_long_rows(emulated):
    environment = {"type": "random_mdp", "states": 100, "actions": 70, "successors": 3}
    assert_leaves_the_cpus_bits(RunTemplate(only_job("q_learning", environment, train={"steps": 300})))


@pytest.mark.parametrize("name", ALGORITHMS)
def test_on_a_card(name, card):
    assert_leaves_the_cpus_bits(template_of(name))
