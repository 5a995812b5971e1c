"""However the work is divided and wherever it runs, the numbers are the same."""

import os
import platform
import shutil

import joblib
import numpy as np
import pytest

from rlx.api.experiment import Experiment, load
from rlx.experiment.engine import run_template
from rlx.experiment.engine.run_template import RunTemplate
from rlx.experiment.runner import run
from rlx.experiment.runner.worker import Worker
from rlx.kernel.machine import cpu
from tests.commands import SMALL, config, exported, finished, rlx
from tests.experiment.runner.samples import busy, in_python, with_plugin
from tests.harness import only_job, runs


def export_of(path, out, *options):
    rlx("run", path, "--out", out, "--no-figures", *options)
    return exported(out)


@pytest.fixture(scope="module")
def plugged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugged")
    path = with_plugin(folder, repetitions=37)
    return path, export_of(path, folder / "one", "--jobs", 1)


@pytest.mark.parametrize("jobs", [2, 5])
def test_any_number_of_workers(plugged, tmp_path, jobs):
    path, expected = plugged
    assert expected.count("\n") == 1 + 4 * 37  # Q, two tuned settings and the fresh runs of one
    assert export_of(path, tmp_path, "--jobs", jobs) == expected


@pytest.mark.parametrize("shards", [2, 3])
def test_shards_in_one_folder(plugged, tmp_path, shards):
    path, expected = plugged
    for number in range(1, shards + 1):
        result = rlx("run", path, "--out", tmp_path, "--shard", f"{number}/{shards}")
        assert "still missing" in result.stderr
        assert result.stdout == ""
    assert export_of(path, tmp_path) == expected


def test_shards_merged_by_copying(plugged, tmp_path):
    path, expected = plugged
    for number in (1, 2, 3):
        rlx("run", path, "--out", tmp_path / str(number), "--shard", f"{number}/3")
        shutil.copytree(tmp_path / str(number), tmp_path / "all", dirs_exist_ok=True)
    assert "Computed 37 runs" in rlx("run", path, "--out", tmp_path / "all", "--no-figures").stderr
    assert exported(tmp_path / "all") == expected


@pytest.mark.parametrize("chunks", [1, 2, 7, 40])
def test_any_cut_into_batches(chunks):
    averaged = {"windows": 20, "test": {"steps": 7, "every": 10}, "environment": "dyna_maze"}
    [job] = Experiment(SMALL | averaged).design.jobs.values()
    worker, numbers = Worker(), np.arange(40)
    whole, _ = worker.compute(job, "fresh", numbers)
    for some in np.array_split(np.random.default_rng(0).permutation(numbers), chunks):
        part, _ = worker.compute(job, "fresh", some)
        for name in ("total_online", "final_online", "total_greedy"):
            np.testing.assert_array_equal(part.columns[name], whole.columns[name][some])
        for name, curve in whole.curves.items():
            np.testing.assert_array_equal(part.curves[name], curve[some])


def test_processes_and_one_thread(tmp_path):
    pytest.importorskip("gymnasium")
    path = in_python(tmp_path, {"after": 1})
    in_processes = export_of(path, tmp_path / "two", "--jobs", 2)
    assert busy(tmp_path) - {os.getpid()}
    assert in_processes == export_of(path, tmp_path / "one", "--jobs", 1)


@pytest.mark.skipif(platform.machine() != "x86_64" or "+avx2" not in cpu()[1], reason="needs AVX2")
@pytest.mark.parametrize("target", ["generic", "haswell"])
def test_any_cpu_target(tmp_path, target):
    network = {"type": "mlp", "hidden": 15}
    algorithms = {
        "table": {
            "type": "expected_sarsa",
            "alpha": "1/n^0.8",
            "exploration": "boltzmann",
            "temperature": 10,
        },
        "ensemble": {"type": "ensemble", "vote": "product", "members": ["q_learning", "acla"]},
        "network": {"type": "q_learning", "alpha": 0.001, "approximator": network},
    }
    # Estimates show a difference in the last bit, which the rewards may not.
    estimating = {name: algorithms[name] for name in ("table", "network")}
    cases = {
        "rewards": {"algorithms.ensemble": algorithms["ensemble"]},
        "values": {"metrics": ["mean_value"]},
    }
    path = config(tmp_path, algorithms=estimating, train={"steps": 2000}, cases=cases)
    out = tmp_path / target
    status, _, errors = finished("run", path, "--out", out, "--no-figures", env={"NUMBA_CPU_NAME": target})
    assert status == 0, errors
    assert exported(out) == export_of(path, tmp_path / "native")


def test_two_master_seeds_share_no_run():
    smooth = {"environment": {"type": "grid_world", "step_reward": {"normal": [0, 1]}}, "repetitions": 50}
    scores = [Experiment(SMALL | smooth, seed=seed).run().runs()["total_online"] for seed in (0, 1)]
    assert len({*scores[0], *scores[1]}) == 100


def test_a_run_ignores_labels_and_whatever_else_is_in_the_config():
    alone = Experiment(SMALL).run().runs()
    crowded = (
        Experiment(SMALL, algorithms={"S": "sarsa", "renamed": "q_learning"}, repetitions=9).run().runs()
    )
    assert list(crowded.query("algorithm == 'renamed'")["total_online"][:5]) == list(alone["total_online"])


def test_an_edit_beside_a_plugin_makes_new_runs(tmp_path):
    path = with_plugin(tmp_path)
    before = export_of(path, tmp_path / "out")
    (tmp_path / "knobs.py").write_text("BONUS = -3.0\n")
    assert "Computed 15 runs" in rlx("run", path, "--out", tmp_path / "out", "--no-figures").stderr
    assert exported(tmp_path / "out") != before


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_all_cores_means_those_allocated(tmp_path, monkeypatch):
    counts, threads, allowed = [], run.Threads, os.sched_getaffinity(0)
    monkeypatch.setattr(run, "Threads", lambda count, *rest: counts.append(count) or threads(count, *rest))
    os.sched_setaffinity(0, {min(allowed)})
    try:
        load(config(tmp_path)).run()
    finally:
        os.sched_setaffinity(0, allowed)
    load(config(tmp_path)).run()
    assert counts == [1, joblib.cpu_count()]


def test_prefetching_for_a_large_model_changes_no_run(monkeypatch):
    environment = {"type": "dyna_maze", "noise": 0.2, "reward_noise": 1}
    settings = {"train": {"steps": 3000}, "test": {"steps": 50, "every": 1000}, "repetitions": 5}
    usual = runs({"it": "double_q"}, environment, **settings)
    monkeypatch.setattr(run_template, "MAX_CACHED_OUTCOMES", 0)
    assert RunTemplate(only_job("double_q", environment, **settings)).run.large_tables.items
    assert runs({"it": "double_q"}, environment, **settings).equals(usual)
