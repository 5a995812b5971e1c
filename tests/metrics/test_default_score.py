"""The default score tells learning from random play, and points the right way."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

import rlx
from rlx.components import Catalogue
from rlx.metrics.default_score import Pay, pay_of
from tests.harness import only_job


class Survival(rlx.Environment):
    def spaces(self):
        return rlx.Discrete(1), rlx.Discrete(2)

    def reset(self):
        return 0

    def step(self, action):
        return 0, 1.0, action == 1


GYM_POLE = {
    "type": "gymnasium",
    "id": "CartPole-v1",
    "bins": 4,
    "bounds": [None, [-2, 2], [-0.2, 0.2], [-2, 2]],
}


@pytest.mark.parametrize(
    ("environment", "keys"),
    [
        ("windy_grid", {"train": {"steps": 20_000}}),
        ({"type": Survival}, {"train": {"steps": 2000, "max_episode_steps": 200}}),
        (
            {"type": Survival},
            {"train": {"steps": 2000, "max_episode_steps": 200}, "score": "steps_per_episode"},
        ),
        ("dyna_maze", {"train": {"episodes": 200}}),
        ("dyna_maze", {"train": {"episodes": 200}, "defaults": {"alpha": 0.5}, "discount": 0.9}),
        (GYM_POLE, {"train": {"steps": 4000}}),
    ],
)
def test_learning_beats_random_play(environment, keys):
    algorithms = {"Q": "q_learning", "Random": {"type": "q_learning", "epsilon": 1}}
    outcome = rlx.Experiment(environment=environment, algorithms=algorithms, repetitions=10, **keys).run(
        jobs=1
    )
    assert outcome.compare().query("metric == 'total_online'")["verdict"].tolist() == ["better"]


@pytest.mark.parametrize(
    ("environment", "score"),
    [
        ("double_pole", "return_per_episode"),
        ({"type": "mountain_car", "goal_reward": -1}, "return_per_episode"),
        ({"type": "gymnasium", "id": "MountainCar-v0"}, "return_per_episode"),
        ({"type": "grid_world", "step_reward": {"normal": [-1, 1]}, "goal_reward": -1}, "return_per_episode"),
        ("mountain_car", "reward_per_step"),
        ("cart_pole", "reward_per_step"),
        ("dyna_maze", "reward_per_step"),
    ],
)
def test_the_default_with_a_budget_of_steps(environment, score):
    assert (
        only_job(
            {"type": "cacla", "approximator": "linear", "sigma": 1}, environment, train={"steps": 9}
        ).conditions.scorer.name
        == score
    )


def test_a_report_counts_the_episodes_that_a_time_limit_cut_off_and_a_figure_names_its_setting():
    keys = {"train": {"episodes": 3, "max_episode_steps": 2}, "grid": {"alpha": [0.25, 0.25001]}}
    outcome = rlx.Experiment(environment="cliff", algorithms={"Q": "q_learning"}, repetitions=4, **keys).run()
    report = " ".join(outcome.report().split())
    assert "time limit of 2 steps" in report
    assert "cut off, over all runs: 12 of 12 for Q" in report
    assert "Q (alpha=0.25" in outcome.plot_curves().legends[0].get_texts()[0].get_text()


def test_one_odd_reward_at_the_end_of_a_large_model_is_noticed():
    settings = {"type": "random_mdp", "states": 20_000, "actions": 2, "successors": 2}
    model = Catalogue().make("environment", settings).model
    outcomes = model.outcomes.copy()
    outcomes["reward"] = -1
    task = SimpleNamespace(step_and_end_rewards=None, model=replace(model, outcomes=outcomes))
    assert pay_of(task) == Pay(on_the_way=-1)
    outcomes["reward"][-1] = 0
    assert pay_of(task) == Pay()
