"""The built-in finite MDPs, against values worked out by hand or known from elsewhere."""

import gymnasium
import numpy as np
import pytest

from rlx.core.errors import SettingError
from rlx.environments import checks
from rlx.environments.checks import endless
from rlx.theory.planning import evaluate, solve
from tests.environments.samples import make, successors

SUTTON_AND_BARTO = {"step_reward": 0, "bump_reward": 0, "goal_reward": 1}


@pytest.mark.parametrize(
    ("name", "settings", "discount", "value"),
    [
        ("grid_world", {}, 0.95, 5 * 0.95**4 - sum(0.95**k for k in range(4))),
        ("grid_world", {"step_reward": {"choice": [90, -110]}, "goal_reward": 100}, 1, 60),
        ("grid_world", {"rows": 2, "columns": 7, "step_reward": -1, "goal_reward": 0}, 1, -7),
        ("dyna_maze", {}, 1, 100 - 1.3),
        ("dyna_maze", SUTTON_AND_BARTO, 0.95, 0.95**13),
        ("cliff", {}, 1, -13),
        ("windy_grid", {}, 1, -15),
        ("ring", {}, 0.95, 20),
        ("roulette", {}, 0.95, 0),
        ("episodic_bandit", {"rewards": [{"uniform": [-4, 2]}, {"uniform": [-2, 4]}]}, 0.95, 0.95),
        ("loop_bandit", {"reward": {"normal": [2, 5]}}, 0.9, 20),
        ("four_state", {"actions": 16}, 0.99, 9.9),
        ("four_state", {"actions": 4, "sure_reward": 20}, 0.99, 19.8),
        ("baird", {}, 0.99, 0),
    ],
)
def test_the_optimal_value_of_the_start(name, settings, discount, value):
    mdp = make(name, **settings).model
    assert solve(mdp, discount).v @ mdp.start == pytest.approx(value, abs=1e-9)


def test_the_pit_world_has_the_value_of_an_independent_implementation():
    mdp = make("pit_world").model
    assert solve(mdp, 0.99).v @ mdp.start == pytest.approx(-21.689, abs=5e-4)


def test_the_cliff_is_gymnasiums():
    mdp, table = make("cliff").model, gymnasium.make("CliffWalking-v1").unwrapped.P
    for state in range(37):
        for action, name in enumerate(mdp.actions):
            ((_, to, reward, ends),) = table[state][action]
            assert successors(mdp, mdp.states[state], name) == {(mdp.states[to], reward): 1}
            assert mdp.terminal[to] == ends


def test_noise_in_the_dyna_maze_redraws_from_all_four_moves():
    expected = {("r2c1", -0.1): 0.85, ("r1c0", -0.1): 0.05, ("r3c0", -0.1): 0.05, ("r2c0", -2): 0.05}
    assert successors(make("dyna_maze", noise=0.2).model, "r2c0", "right") == pytest.approx(expected)


def test_wind_adds_to_a_move_before_the_edge_clips_it_and_spares_a_drift():
    assert successors(make("windy_grid").model, "r6c3", "down") == {("r6c3", -1): 1}
    drifts = {(f"r{r}c{c}", -1): 0.025 for r in (3, 4, 5) for c in (5, 6, 7) if (r, c) != (4, 6)}
    found = successors(make("windy_grid", noise=0.2).model, "r4c6", "right")
    assert found == pytest.approx(drifts | {("r2c7", -1): 0.8})


@pytest.mark.parametrize(
    ("name", "settings"),
    [("grid_world", {}), ("dyna_maze", {"noise": 0.2}), ("windy_grid", {"noise": 0.2}), ("pit_world", {})],
)
def test_all_pairs_of_a_grid_have_equally_many_outcomes(name, settings):
    mdp = make(name, **settings).model
    assert len(set(np.diff(mdp.first)[mdp.legal.ravel()])) == 1


def test_a_grid_world_is_drawn_and_named():
    mdp = make("grid_world", rows=2).model
    assert mdp.picture == ("..G", "S..")
    assert list(mdp.states) == ["r0c0", "r0c1", "r0c2", "r1c0", "r1c1", "r1c2", "end"]
    assert mdp.states[-2:] == ["r1c2", "end"]


def test_every_bet_but_the_top_line_loses_two_in_38():
    mdp = make("roulette").model
    rewards = dict(zip(mdp.actions, mdp.rewards[0], strict=True))
    assert (rewards.pop("stop"), rewards.pop("top_line_1")) == pytest.approx((0, -3 / 38))
    assert list(rewards.values()) == pytest.approx([-2 / 38] * 169)
    assert successors(mdp, "table", "straight_1") == pytest.approx(
        {("table", 35): 1 / 38, ("table", -1): 37 / 38}
    )


def test_bairds_features_give_the_textbooks_starting_values():
    assert (make("baird").model.features @ [1, 1, 1, 1, 1, 1, 10, 1]).tolist() == [3] * 6 + [12]


@pytest.mark.parametrize(("states", "successors"), [(1, 1), (6, 4), (6, 6), (300, 5)])
def test_a_random_mdp_has_distinct_successors(states, successors):
    mdp = make("random_mdp", states=states, actions=3, successors=successors).model
    assert (np.diff(mdp.transitions.indptr) == successors).all()
    np.testing.assert_allclose(mdp.transitions.sum(axis=1), 1)
    assert abs(mdp.outcomes["reward"]).max() <= 1


def test_a_random_mdp_depends_on_its_seed_alone():
    assert make("random_mdp").model.digest == "a311d88586f3f582ebeae0e548073824"
    in_several_blocks = make("random_mdp", states=9000, actions=4, successors=3)
    assert in_several_blocks.model.digest == "a3f5007f7c1cade91951959d319b1af9"
    assert make("random_mdp", seed=1).model.digest != make("random_mdp").model.digest


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("grid_world", {"rows": 10**5, "columns": 10**5}, "at most 50,000,000"),
        ("grid_world", {"rows": 1, "columns": 1}, "rows: the start and the goal"),
        ("random_mdp", {"states": 3}, "successors: there are only 3"),
        ("dyna_maze", {"noise": 20}, "noise: "),
        ("ring", {"reward": [1, 2]}, "reward: a reward is a number, or one of"),
        ("ring", {"reward": True}, "reward: this needs a finite number"),
        ("ring", {"reward": float("nan")}, "reward: this needs a finite number"),
        ("ring", {"reward": {"norml": [0, 1]}}, "reward.norml: .* Did you mean 'normal'"),
        ("ring", {"reward": {"normal": [0, -1]}}, "reward.normal.1: the standard deviation"),
        ("ring", {"reward": {"uniform": [1, 0]}}, "reward.uniform: the low end"),
        ("ring", {"reward": {"choice": []}}, "reward.choice: write this as"),
        ("episodic_bandit", {"rewards": [1, {"choice": [1, "x"]}]}, "rewards.1.choice.1: "),
    ],
)
def test_a_bad_setting_is_named(name, settings, message):
    with pytest.raises(SettingError, match=message):
        make(name, **settings)


@pytest.mark.parametrize("most_plain_edges", [0, checks.MAX_PLAIN_EDGES])
def test_endless_names_a_trap_only_if_it_can_be_reached(most_plain_edges, monkeypatch):
    monkeypatch.setattr(checks, "MAX_PLAIN_EDGES", most_plain_edges)
    states = {
        "A": {"go": {"to": "end"}},
        "B": {"go": [{"p": 0.9, "to": "A"}, {"p": 0.1, "to": "trap"}]},
        "C": {"go": [{"p": 1, "to": "A"}, {"p": 0, "to": "trap"}]},
        "trap": {"wait": {"to": "trap"}, "pace": {"to": "trap"}},
        "end": {},
    }
    assert endless(make("mdp", states=states, start="C").model) is None
    assert "state 'trap' by its actions ('wait', 'pace')" in endless(
        make("mdp", states=states, start="B").model
    )
    assert "state 'r0c1'" in endless(make("maze", layout=".S#G").model)
    assert "state '0'" in endless(make("ring").model)
    assert endless(make("dyna_maze").model) is None


@pytest.mark.parametrize(("blocked", "steps"), [([], 28), ([[2, 1, "left"]], 25.5)])
def test_a_blocked_backward_move_shortens_a_random_walk(blocked, steps):
    model = make("grid_world", step_reward=1, goal_reward=1, blocked_moves=blocked).model
    assert model.start @ evaluate(model, model.legal / 4, 1) == pytest.approx(steps, abs=0.05)


def test_a_blocked_move_must_be_on_the_grid():
    with pytest.raises(SettingError, match="a row from 0 to 2"):
        make("grid_world", blocked_moves=[[3, 0, "up"]])


def test_a_ring_can_stay_in_its_state():
    moves = make("ring", states=3, stay=0.25).model.transitions.toarray()
    assert moves == pytest.approx(0.25 * np.eye(3) + 0.75 * np.roll(np.eye(3), 1, axis=1))
