import itertools

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from rlx.core.errors import InputError
from rlx.environments.model import MDP, OUTCOME
from rlx.theory import chains
from rlx.theory.planning import METHODS, action_values, evaluate, solve

INF = np.inf
every_method = pytest.mark.parametrize("method", METHODS)


def build(table):
    """An MDP from table[state][action] = [(probability, next state, reward), ...]."""
    width = max(map(len, table))
    pairs = [actions[a] if a < len(actions) else [] for actions in table for a in range(width)]
    outcomes = np.array([(p, reward, state, 0) for pair in pairs for p, state, reward in pair], OUTCOME)
    first = np.cumsum([0, *map(len, pairs)])
    states = [f"s{s}" for s in range(len(table))]
    return MDP(states, [f"a{a}" for a in range(width)], np.eye(1, len(table))[0], first, outcomes)


def to(state, reward=0):
    return [(1, state, reward)]


def from_gymnasium(name, **options):
    model = gymnasium.make(name, **options).unwrapped.P
    end = len(model)
    table = [
        [[(p, end if done else s, r) for p, s, r, done in model[state][a]] for a in sorted(model[state])]
        for state in range(end)
    ]
    return build([*table, []])


def random_mdp(states, seed, ends=0):
    rng = np.random.default_rng(seed)

    def action():
        p, targets = rng.dirichlet(np.ones(3)), rng.integers(states + ends, size=3)
        return list(zip(p, targets, rng.normal(size=3), strict=True))

    return build([[action() for _ in range(rng.integers(1, 4))] for _ in range(states)] + [[]] * ends)


def grid(side, slip, step=-1, goal=-1):
    def action(row, column, way):
        moves = [(-1, 0), (0, 1), (1, 0), (0, -1)]
        for turn, p in [(0, 1 - 2 * slip), (1, slip), (3, slip)]:
            down, right = moves[(way + turn) % 4]
            state = min(max(row + down, 0), side - 1) * side + min(max(column + right, 0), side - 1)
            yield p, state, goal if state == side**2 - 1 else step

    return build([[list(action(*divmod(s, side), a)) for a in range(4)] for s in range(side**2 - 1)] + [[]])


def quantecon_values(mdp, discount):
    from quantecon.markov import DiscreteDP

    allowed = mdp.legal | mdp.terminal[:, None]
    states, actions = np.nonzero(allowed)
    transitions = mdp.transitions.toarray()[allowed.ravel()]
    transitions[mdp.terminal[states], states[mdp.terminal[states]]] = 1
    problem = DiscreteDP(mdp.rewards[allowed], transitions, discount, states, actions)
    return problem.solve("policy_iteration", max_iter=60).v


def uniform(mdp):
    return mdp.legal / np.maximum(mdp.legal.sum(axis=1, keepdims=True), 1)


@pytest.fixture(params=["dense", "sparse", "iterative"])
def any_size(request, monkeypatch):
    """Send small examples down the paths that large MDPs take, too."""
    if request.param != "dense":
        monkeypatch.setattr(chains, "MAX_DENSE_STATES", 0)
    if request.param == "iterative":
        monkeypatch.setattr(chains, "MAX_FACTORISED_STATES", 0)


@pytest.mark.parametrize(
    ("make", "discount"),
    [
        *[(lambda: random_mdp(60, 0), discount) for discount in (0, 0.5, 0.99, 0.999)],
        (lambda: random_mdp(1100, 1), 0.99),
        (lambda: random_mdp(1100, 2, ends=2), 0.999),
        (lambda: grid(32, 0.1), 0.95),
        (lambda: from_gymnasium("FrozenLake-v1"), 0.95),
        (lambda: from_gymnasium("FrozenLake-v1", map_name="8x8"), 0.999),
        (lambda: from_gymnasium(max(name for name in gymnasium.registry if name.startswith("Taxi"))), 0.99),
    ],
)
def test_agrees_with_quantecon(make, discount):
    mdp = make()
    expected = quantecon_values(mdp, discount)
    for method in METHODS:
        solution = solve(mdp, discount, method)
        assert_allclose(solution.v, expected, rtol=0, atol=5e-9)
        assert_allclose(solution.q, action_values(mdp, expected, discount), rtol=0, atol=5e-9)
        assert_allclose(evaluate(mdp, solution.policy, discount), expected, rtol=0, atol=5e-9)


@every_method
def test_solution_marks_ties_illegal_actions_and_terminal_states(method):
    solution = solve(build([[to(1, 1), to(2, 2), to(2, -1)], [to(2, 2)], []]), 0.5, method)
    assert_allclose(solution.q, [[2, 2, -1], [2, -INF, -INF], [-INF] * 3])
    assert_allclose(solution.v, [2, 2, 0])
    assert_array_equal(solution.policy, [[0.5, 0.5, 0], [1, 0, 0], [0, 0, 0]])


@every_method
@pytest.mark.parametrize("unit", [1e-20, 1e12])
def test_the_unit_of_reward_does_not_matter(method, unit):
    solution = solve(build([[to(0, unit), to(1, 9 * unit)], []]), 0.9, method)
    assert_allclose(solution.q[0], [10 * unit, 9 * unit], rtol=1e-9)
    assert_array_equal(solution.policy[0], [1, 0])


@every_method
def test_a_discount_near_one_does_not_stall(method):
    discount = 1 - 1e-7
    values = solve(build([[to(1, 1)], [to(0)]]), discount, method).v
    assert_allclose(values, np.array([1, discount]) / (1 - discount**2), rtol=1e-8)


@every_method
def test_undiscounted_cliff_and_lake(method):
    assert solve(from_gymnasium("CliffWalking-v1"), 1, method).v[36] == pytest.approx(-13, abs=1e-10)
    lake = from_gymnasium("FrozenLake-v1")
    solution = solve(lake, 1, method)
    assert solution.v[0] == pytest.approx(14 / 17, abs=1e-10)
    assert evaluate(lake, solution.policy, 1)[0] == pytest.approx(14 / 17, abs=1e-10)


@every_method
def test_undiscounted_windy_grid(method):
    wind = [0, 0, 0, 1, 1, 1, 2, 2, 1, 0]

    def move(row, column, down, right):
        return to(10 * np.clip(row + down - wind[column], 0, 6) + np.clip(column + right, 0, 9), -1)

    table = [[move(*divmod(s, 10), *way) for way in [(-1, 0), (1, 0), (0, -1), (0, 1)]] for s in range(70)]
    table[37] = []
    assert solve(build(table), 1, method).v[30] == pytest.approx(-15, abs=1e-10)


@every_method
def test_large_undiscounted_problems(method):
    rows, columns = np.divmod(np.arange(40 * 40), 40)
    assert_allclose(solve(grid(40, 0), 1, method).v, rows + columns - 78, rtol=0, atol=1e-9)
    n = 1200  # a fair gambler's chance of reaching n from s is s / n
    ruin = build([[], *[[[(0.5, s - 1, 0), (0.5, s + 1, s + 1 == n)], to(s)] for s in range(1, n)], []])
    assert_allclose(solve(ruin, 1, method).v[:-1], np.arange(n) / n, rtol=0, atol=1e-9)


@every_method
def test_rounding_does_not_favour_policies_that_dawdle(method):
    assert_allclose(solve(grid(40, 0.1, step=0, goal=1), 1, method).v[:-1], 1, rtol=0, atol=1e-10)


def test_sweeps_that_crawl_hand_over_to_exact_evaluation():
    mdp, discount = grid(100, 1 / 3), 0.99999
    v = solve(mdp, discount).v
    assert_allclose(action_values(mdp, v, discount).max(axis=1)[:-1], v[:-1], rtol=0, atol=1e-10)


def test_a_random_chain_with_tight_loops_is_not_factorised(monkeypatch):
    monkeypatch.setattr("scipy.sparse.linalg.spsolve", None)
    rng = np.random.default_rng(0)
    n, discount = 3000, 0.99999
    leaks, partners = 10 ** rng.uniform(-4, 0, n), rng.integers(n, size=n)
    mdp = build([[[(1 - leaks[s], s, rng.normal()), (leaks[s], partners[s], 0)]] for s in range(n)])
    v = evaluate(mdp, uniform(mdp), discount)
    assert_allclose(action_values(mdp, v, discount)[:, 0], v, rtol=0, atol=1e-8)


FAIR_GAMBLE = [(1 / 3, 0, 0.1), (1 / 3, 0, 0.2), (1 / 3, 0, -0.3)]


@every_method
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[to(0), to(1, -1)], []], [0, 0]),
        ([[to(0), to(1, 1)], []], [1, 0]),
        ([[to(1, 5)], [to(1)]], [5, 0]),
        ([[to(0), to(1, 1)], [to(2, -2)], []], [0, -2, 0]),  # sweeps from 0 would stay at 1
        ([[to(1)], [to(2, -3)], []], [-3, -3, 0]),
        ([[FAIR_GAMBLE, to(1, -1)], []], [0, 0]),
        ([[to(1, 1), to(2, 4)], [to(0, -1)], []], [4, 3, 0]),
    ],
)
def test_undiscounted_loops_that_pay_nothing(method, table, expected):
    assert_allclose(solve(build(table), 1, method).v, expected, atol=1e-12)


@every_method
@pytest.mark.parametrize(
    "table",
    [
        [[], [to(1, 1e-6), to(0, 5)]],
        [[], [to(2, 3), to(0)], [to(1, -2), to(0)]],
        [[], [[(0.5, 2, 1), (0.5, 2, 1)], to(0)], [[(0.5, 1, 1), (0.5, 1, 1)], to(0)]],
        [[], [to(1, -1)]],
        [[], [[(1, 1, -1), (0, 0, 0)]]],
        [[], [to(2, 1)], [to(1, -1)]],
    ],
)
def test_an_unbounded_value_names_its_state(method, table):
    with pytest.raises(InputError, match=r"state 's1' is unbounded.*discount below 1"):
        solve(build(table), 1, method)


@pytest.mark.usefixtures("any_size")
@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ([[to(1, 7)], [to(1, -1)], [to(3, 2)], []], [-INF, -INF, 2, 0]),
        ([[to(1, -7)], [to(1, 1)], [to(2)], [to(2, 3)]], [INF, INF, 0, 3]),
        ([[[(1e-300, 1, 0), (1, 2, 0)]], [to(1, -1)], []], [-INF, -INF, 0]),
        ([[[(0, 1, 0), (1, 2, 4)]], [to(1, -1)], []], [4, -INF, 0]),
        ([[to(1, 3)], [to(0, -2)], [to(3, -3)], [to(2, 2)]], [INF, INF, -INF, -INF]),
        ([[[(0.9, 0, -1), (0.1, 1, -1)]], [to(0, 5)]], [-INF, -INF]),
        ([[to(1), to(2)], [to(1, 1)], [to(2, -1)]], [np.nan, INF, -INF]),
        ([[to(1, 1)], [to(0, -1)]], [np.nan, np.nan]),
        ([[FAIR_GAMBLE]], [0]),
    ],
)
def test_policies_that_never_end(table, expected):
    mdp = build(table)
    assert_allclose(evaluate(mdp, uniform(mdp), 1), expected)


@pytest.mark.usefixtures("any_size")
def test_the_random_walk_of_sutton_and_barto():
    mdp = build([[], *[[to(s - 1), to(s + 1, s == 5)] for s in range(1, 6)], []])
    assert_allclose(evaluate(mdp, uniform(mdp), 1), np.array([0, 1, 2, 3, 4, 5, 0]) / 6)


def test_action_values_ignore_infinite_values_that_cannot_matter():
    mdp = build([[[(0, 1, 0), (1, 2, 4)], to(1, 2)], [to(1, -1)], []])
    assert_array_equal(action_values(mdp, [4, -INF, 0], 1)[0], [4, -INF])
    assert_array_equal(action_values(mdp, [4, -INF, 0], 0)[0], [4, 2])


def test_bad_input_is_explained():
    mdp = build([[to(1), to(1)], [to(2)], []])
    for call, message in [
        (lambda: solve(mdp, 1.1), "from 0 to 1"),
        (lambda: solve(mdp, np.nan), "from 0 to 1"),
        (lambda: solve(mdp, 0.9, "value-iteration"), "Did you mean 'value_iteration'"),
        (lambda: evaluate(mdp, [0, 0, 0], 0.9), r"\(3, 2\)"),
        (lambda: evaluate(mdp, np.full((3, 2), 0.5), 0.9), "state 's1'"),
        (lambda: evaluate(mdp, [[2, -1], [1, 0], [0, 0]], 0.9), "state 's0'"),
        (lambda: action_values(mdp, [0, 0], 0.9), "one per state"),
    ]:
        with pytest.raises(InputError, match=message):
            call()


outcome = st.tuples(st.just(0.5), st.integers(0, 3), st.sampled_from([0, 0, 0, -1, -2.3, 1.7]))
action = st.one_of(st.lists(outcome, min_size=2, max_size=2), outcome.map(lambda one: [one, one]))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(action, min_size=1, max_size=2), min_size=3, max_size=3), st.sampled_from([0.9, 1]))
def test_the_optimum_is_the_best_of_all_deterministic_policies(table, discount):
    mdp = build([*table, []])
    options = [range(len(actions)) for actions in table]
    policies = [np.eye(len(mdp.actions))[[*choice, 0]] for choice in itertools.product(*options)]
    best = np.fmax.reduce([evaluate(mdp, policy, discount) for policy in policies])
    for method in METHODS:
        if np.isfinite(best).all():
            solution = solve(mdp, discount, method)
            assert_allclose(solution.v, best, atol=1e-9)
            assert_allclose(evaluate(mdp, solution.policy, discount), best, atol=1e-9)
        else:
            with pytest.raises(InputError, match="unbounded"):
                solve(mdp, discount, method)
