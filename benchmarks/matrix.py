"""Time per step for every kind of algorithm, approximator and environment, small and large.

    python benchmarks/matrix.py [WORD...]      only the rows that contain one of the words

Each row is timed on one core through the Python API (a whole `Experiment.run`, warm) and, with --cli, through
`rlx run` less its start-up.
"""

import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from timing import cpu_name, timed_run

from rlx.agents.ensembles.ensemble import VOTES
from rlx.api.experiment import Experiment

CLI_SECONDS = 2  # enough to stand out from the noise of starting up
SEVEN = ["q_learning", "double_q", "sarsa", "expected_sarsa", "qv", "actor_critic", "acla"]
ONE_STEP = ["q_learning", "td", "general_q", "qvmax", "jit_q", "greedy_gq", "double_greedy_gq", "delayed_q"]
TRACES = ["td_lambda", "monte_carlo", "sarsa_lambda", "watkins_q_lambda", "peng_q_lambda", "pdis"]
PLANNERS = ["dyna_q", "replay_q", "prioritized_sweeping", "best_match_lvm", "best_match_ntm"]
MORE_ONE_STEP = ["maxmin_q", "speedy_q", "weighted_double_q", "differential_sarsa", "emphatic_td", "ucb_q"]
N_STEP = ["n_step_td", "n_step_sarsa", "n_step_expected_sarsa", "tree_backup"]
RETURNS = ["lambda_return", "true_online_td", "true_online_sarsa", "batch_monte_carlo"]
SEARCHERS = ["reinforce", "natural_actor_critic", "adhdp", "nes", "cma_es"]
MAZE, CAR, POLE = {"type": "dyna_maze", "noise": 0.2}, {"type": "mountain_car"}, {"type": "cart_pole"}


class Row(NamedTuple):
    environment: str
    algorithm: str
    config: dict[str, Any]


def row(
    place: str,
    environment: Any,
    label: str,
    algorithm: Any,
    steps: int = 100_000,
    runs: int = 64,
    **more: Any,
) -> Row:
    config = {"environment": environment, "train": {"steps": steps} | more, "repetitions": runs}
    return Row(place, label, config | {"algorithms": {"it": algorithm}})


def random_mdp(states: int, actions: int) -> tuple[str, dict[str, Any]]:
    settings = {"type": "random_mdp", "states": states, "actions": actions, "successors": 3}
    return f"{states:,} states, {actions:,} actions", settings


def network(kind: str, hidden: int) -> dict[str, Any]:
    return {"type": kind, "alpha": 0.002, "approximator": {"type": "mlp", "hidden": hidden}} | (
        {"beta": 0.002, "sigma": 5} if kind == "cacla" else {}
    )


def rows() -> Iterator[Row]:
    for name in SEVEN:
        yield row("noisy maze", MAZE, name, {"type": name, "temperature": 1, "alpha": "1/n^0.8"}, runs=256)
    yield row("noisy maze", MAZE, "q_learning, epsilon-greedy", "q_learning", runs=256)
    yield row("noisy maze", MAZE, "q_learning, one long run", "q_learning", 20_000_000, 1)
    yield row("noisy maze", MAZE, "q_learning, 100,000 runs of 100 steps", "q_learning", 100, 100_000)
    for vote in VOTES:
        ensemble = {"type": "ensemble", "vote": vote, "members": SEVEN, "temperature": 1, "alpha": "1/n^0.8"}
        yield row("noisy maze", MAZE, f"ensemble, {vote}", ensemble | {"ensemble_temperature": 0.1}, 50_000)
    for states, actions in (
        (9, 2),
        (1000, 4),
        (50_000, 4),
        (1_000_000, 4),
        (100, 21),
        (100, 171),
        (100, 1000),
    ):
        steps = 2_000_000 if states > 1000 else 100_000 if actions < 100 else 20_000
        yield row(
            *random_mdp(states, actions), "q_learning", "q_learning", steps, 16 if states > 1000 else 64
        )
    for name in (
        *ONE_STEP,
        *MORE_ONE_STEP,
        *TRACES,
        *RETURNS,
        *PLANNERS,
        "dyna_q_plus",
        "trajectory_sampling",
    ):
        for states in (50, 50_000):
            yield row(*random_mdp(states, 4), name, name, 200_000, 16)
    for states in (50, 50_000):
        planner = {"type": "dyna_q", "planning_steps": 50}
        yield row(*random_mdp(states, 4), "dyna_q, 50 planning steps", planner, 200_000, 4)
    for name in N_STEP:
        for n in (4, 512):
            yield row(*random_mdp(50, 4), f"{name}, n = {n}", {"type": name, "n": n}, 200_000, 16)
    for name in ("q_learning", "ucb", "gradient_bandit"):
        yield row("ten-armed testbed", "testbed", name, name)
    yield row("blackjack", {"type": "blackjack", "start": "uniform"}, "monte_carlo_es", "monte_carlo_es")
    for name in ("ucbvi", "psrl", "semi_gradient_dp", "batch_td"):  # these solve a whole model, over and over
        for states in (6, 500):
            yield row(*random_mdp(states, 4), name, name, 2_000_000 // states, 4)
    for kind in ("aggregation", "polynomial", "fourier"):
        yield row("mountain car", CAR, f"sarsa, {kind}", {"type": "sarsa", "approximator": kind}, runs=16)
    yield row(*random_mdp(50, 4), "r_max", "r_max", 200_000, 16)
    yield row("roulette, per update", "roulette", "q_learning", "q_learning", 20_000, 16, synchronous=True)
    yield row("roulette, per update", "roulette", "double_q", "double_q", 20_000, 16, synchronous=True)
    yield row("mountain car, 8x8", CAR | {"bins": 8}, "q_learning", "q_learning", runs=256)
    for name in ("q_learning", "sarsa_lambda"):
        yield row(
            "mountain car", CAR, f"{name}, tiles", {"type": name, "alpha": 0.02, "approximator": "tiles"}
        )
    yield row(
        "cart pole",
        POLE,
        "q_learning, linear",
        {"type": "q_learning", "alpha": 0.002, "approximator": "linear"},
    )
    for hidden in (15, 40, 200):
        yield row("cart pole", POLE, f"cacla, {hidden} hidden", network("cacla", hidden), runs=32)
        yield row(
            "cart pole", POLE, f"q_learning, 21 networks of {hidden}", network("q_learning", hidden), runs=16
        )
    yield row(
        "cart pole, 10 substeps", POLE | {"substeps": 10}, "cacla, 15 hidden", network("cacla", 15), runs=32
    )
    for kind in ("tiles", "linear"):
        yield row("cart pole", POLE, f"cacla, {kind}", {"type": "cacla", "sigma": 5, "approximator": kind})
    yield row("double pole", "double_pole", "cacla, 40 hidden", network("cacla", 40), runs=32)
    for name in SEARCHERS:
        yield row("cart pole", POLE, name, name, runs=16)
    yield row(
        "FrozenLake-v1, its model", {"type": "gymnasium", "id": "FrozenLake-v1"}, "q_learning", "q_learning"
    )
    blackjack = {"type": "gymnasium", "id": "Blackjack-v1"}
    yield row("Blackjack-v1, in Python", blackjack, "q_learning", "q_learning", 20_000, 2)


def through_api(config: dict[str, Any]) -> tuple[float, int]:
    """CPU seconds, and steps."""
    experiment, seconds = Experiment(config), []
    for _ in range(2):
        began = time.process_time()
        experiment.run(jobs=1)
        seconds.append(time.process_time() - began)
    [job] = experiment.design.jobs.values()
    return min(seconds), job.steps * config["repetitions"]


def through_cli(config: dict[str, Any], expected: float) -> float:
    """CPU seconds for the work, from how much longer a multiple of it takes."""
    more, runs, train = math.ceil(CLI_SECONDS / expected), config["repetitions"], config["train"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "row.yaml")
        path.write_text(yaml.safe_dump(config))
        once = timed_run(path, runs).cpu
        if runs == 1:
            path.write_text(
                yaml.safe_dump(config | {"train": train | {"steps": train["steps"] * (1 + more)}})
            )
        return (timed_run(path, runs if runs == 1 else runs * (1 + more)).cpu - once) / more


if __name__ == "__main__":
    words, with_cli = [word for word in sys.argv[1:] if word != "--cli"], "--cli" in sys.argv
    print(f"{cpu_name()}. Nanoseconds of CPU time per step.\n")
    print(
        "| Environment | Algorithm | Python API |"
        + " Command line |" * with_cli
        + "\n"
        + "|---" * (3 + with_cli)
        + "|"
    )
    for place, label, settings in rows():
        if not words or any(word in f"{place} {label}" for word in words):
            api, steps = through_api(settings)
            times = [api, through_cli(settings, api)] if with_cli else [api]
            print(
                f"| {place} | {label} | {' | '.join(f'{t / steps * 1e9:,.1f}' for t in times)} |", flush=True
            )
