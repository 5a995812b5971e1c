import numpy as np
import pytest
from pytest import approx
from scipy import stats

from rlx.agents.task import GREEDY, Task
from rlx.components import Catalogue
from rlx.core.errors import SettingError
from rlx.core.spaces import Box, Discrete
from rlx.environments.base import Environment
from rlx.kernel import call_hook, row
from tests.harness import bound, step, trained

PLANE = Box([-10, 0], [10, 4])


def acting_in(actions, name="cacla", model=None, **settings):
    return bound(name, task=Task(Discrete(3), actions, 0.5, model, 1000), **settings)


def chosen(agent, state=0):
    call_hook(agent, "read_preferences", state)
    call_hook(agent, "weigh", state)
    return agent.choose(state)


def greedy_output(agent):
    agent.clock.mode = GREEDY
    return list(chosen(agent))


@pytest.mark.parametrize(
    ("reward", "output"), [(100.0, [0.2, -0.1]), (-3.9, [0.2, -0.1]), (-4.0, [0, 0]), (-100.0, [0, 0])]
)
def test_the_actor_moves_only_after_a_positive_error_whatever_its_size(reward, output):
    agent = acting_in(PLANE, alpha=0.25, beta=0.5)
    agent.v.add(0, 2.0)
    agent.v.add(1, 12.0)
    step(agent, 0, row([0.8, -0.4]), reward, 1)
    assert agent.state_estimate(0) == approx(2 + 0.5 * (reward + 4))
    assert greedy_output(agent) == approx(output)


def test_the_error_is_the_one_from_before_the_critics_update():
    agent = acting_in(Box(-1, 1), alpha=0.5, beta=1)
    step(agent, 0, row([0.8]), 1.0, 1, terminal=True)
    step(agent, 0, row([-0.2]), 2.0, 1, terminal=True)
    assert greedy_output(agent) == approx([0.1])


@pytest.mark.parametrize(
    ("settings", "output", "command"),
    [
        ({}, [0, 0], [0, 2]),
        ({}, [0.5, -1], [5, 0]),
        ({}, [-7, 7], [-10, 4]),
        ({"output_scale": 1}, [3, 1], [3, 3]),
    ],
)
def test_outputs_are_scaled_to_the_range_and_clipped(settings, output, command):
    assert list(acting_in(PLANE, **settings).action_map.apply(row(output), 0)) == command


@pytest.mark.parametrize(
    ("settings", "laws"),
    [
        ({"sigma": 0.3}, [stats.norm(0, 0.3), stats.norm(2, 0.3)]),
        ({"sigma": 0.3, "output_scale": 7}, [stats.norm(0, 0.3), stats.norm(2, 0.3)]),
        ({"exploration": "epsilon_greedy", "epsilon": 1}, [stats.uniform(-10, 20), stats.uniform(0, 4)]),
    ],
)
def test_exploration_is_in_the_actions_own_unit_and_independent_on_each_axis(settings, laws):
    agent = acting_in(PLANE, **settings)
    commands = np.array([agent.action_map.apply(chosen(agent), 0) for _ in range(1000)])
    assert all(stats.kstest(axis, law.cdf).pvalue > 1e-3 for axis, law in zip(commands.T, laws, strict=True))
    assert abs(np.corrcoef(commands.T)[0, 1]) < 0.12


def test_epsilon_is_the_share_of_steps_that_explore():
    agent = acting_in(Box(-1, 1), exploration="epsilon_greedy", epsilon=0.2)
    assert sum(chosen(agent)[0] != 0 for _ in range(1000)) == approx(200, abs=50)


def test_a_discrete_environment_gets_the_nearest_action():
    agent = acting_in(Discrete(3, points=(10, -10, 2)))
    outputs = (-9, -0.41, -0.39, 0, 0.59, 0.61, 9)
    assert [agent.action_map.apply(row([output]), 0) for output in outputs] == [1, 1, 2, 2, 2, 0, 0]


@pytest.mark.parametrize("count", [2, 3, 4, 21, 22])
def test_of_evenly_spaced_actions_it_gets_the_nearest_and_the_first_of_two_as_near(count):
    points = np.linspace(-10, 10, count)
    action_map = acting_in(Discrete(count, points=tuple(points)), output_scale=1).action_map
    for output in (*points, *(points[1:] + points[:-1]) / 2, *np.random.default_rng(count).normal(0, 8, 200)):
        assert action_map.apply(row([output]), 0) == abs(points - output).argmin()
    assert action_map.apply(row([np.nan]), 0) == 0


def test_the_nearest_action_is_a_legal_one():
    end = {"to": "end"}
    states = {"A": {"x": end, "y": end, "z": end}, "B": {"x": end, "y": end}, "end": {}}
    model = Catalogue().make("environment", {"type": "mdp", "start": "A", "states": states}).model
    agent = acting_in(Discrete(3), model=model, sigma=1)
    assert [agent.action_map.apply(row([1]), state) for state in (0, 1)] == [2, 1]


def test_unbounded_actions_are_refused():
    with pytest.raises(SettingError, match="finite bounds"):
        acting_in(Box(-np.inf, np.inf))


def test_qv_cacla_updates_the_picked_actor_and_then_prefers_it():
    agent = acting_in(Box(-1, 1), "qv_cacla", actors=3, alpha=0.25, beta=0.5, selector_alpha=0.125)
    agent.v.add(0, 2.0)
    step(agent, 0, (2, row([0.8])), 7.0, 0)  # the target is 8 and the error 6
    step(agent, 0, (1, row([0.8])), 1.5, 0)  # the target is 4 and the error -1
    assert [agent.q.value(0, actor) for actor in range(3)] == [0, 0.5, 1]
    assert [actor.value(0, 0) for actor in agent.acs] == [0, 0, 0.2]
    assert agent.state_estimate(0) == 4.5
    agent.clock.mode = GREEDY
    assert list(agent.action_map.apply(chosen(agent), 0)) == [0.2]


class Archery(Environment):
    """One shot at the point (4, 1, -0.5)."""

    def spaces(self):
        return Discrete(3), Box([-10, 0, -1], [10, 4, 1])

    def reset(self):
        return 0

    def step(self, action):
        return 0, -((action[0] - 4) ** 2 + (action[1] - 1) ** 2 + (action[2] + 0.5) ** 2), True


@pytest.mark.parametrize("name", ["cacla", "qv_cacla"])
def test_a_compiled_run_finds_the_best_action_in_three_dimensions(name):
    agent = trained({"type": name, "alpha": 0.02, "sigma": 0.2}, {"type": Archery}, train={"steps": 20_000})
    agent.clock.mode = GREEDY
    assert list(agent.action_map.apply(chosen(agent), 0)) == approx([4, 1, -0.5], abs=0.1)
