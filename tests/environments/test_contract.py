"""What holds for every registered environment."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

from rlx.core.spaces import Box
from rlx.environments.base import TERMINAL
from rlx.environments.model import RewardNoise
from tests.environments.samples import BUILT_IN, EXAMPLES, make, walk


@pytest.fixture(params=EXAMPLES, ids=lambda example: f"{example[0]}{list(example[1].values())}"[:40])
def environment(request):
    name, settings = request.param
    return make(name, **settings)


@pytest.mark.parametrize("kind", BUILT_IN.values())
def test_it_explains_itself(kind):
    assert kind.__doc__.splitlines()[0].endswith(".")
    assert all(field.description for field in kind.fields().values())
    assert set(kind.schema().get("properties", {})) == set(kind.fields())


def test_its_description_makes_it_again(environment):
    settings = json.loads(json.dumps(environment.described()))
    assert make(settings.pop("type"), **settings).identity() == environment.identity()
    assert type(environment)(**environment.settings()).identity() == environment.identity()


def test_compiled_equals_plain_python(environment):
    compiled, plain = walk(environment, 300), walk(environment, 300, compiled=False)
    np.testing.assert_allclose(compiled.record(), plain.record(), rtol=1e-9, atol=1e-9)


def test_a_seed_fixes_the_walk_even_after_pickling(environment):
    first = walk(environment, 300).record()
    assert (walk(pickle.loads(pickle.dumps(environment)), 300).record() == first).all()


def test_observations_lie_in_their_space(environment):
    space, done = environment.spaces()[0], walk(environment, 5000)
    low, high = (space.low, space.high) if isinstance(space, Box) else (0, space.count - 1)
    strict = getattr(environment, "strict_bounds", True)
    seen = np.vstack([done.before.data, done.after.data]) if strict else done.before.data
    assert ((low <= seen) & (seen <= high)).all()
    assert not isinstance(space, Box) or space.is_bounded


@pytest.mark.parametrize(
    ("name", "settings"), [example for example in EXAMPLES if make(example[0], **example[1]).model]
)
def test_samples_follow_the_model(name, settings):
    environment = make(name, **settings)
    mdp, done = environment.model, walk(environment, 200_000)
    before, actions, after = (rows.data[:, 0].astype(int) for rows in (done.before, done.actions, done.after))
    pairs = before * len(mdp.actions) + actions
    visits = np.bincount(pairs, minlength=mdp.legal.size)
    assert ((done.endings == TERMINAL) == mdp.terminal[after]).all()

    def assert_binomial(counts, trials, p):
        p = np.minimum(p, 1)
        assert (
            np.minimum(stats.binom.cdf(counts, trials, p), stats.binom.sf(counts - 1, trials, p)).min() > 1e-7
        )

    counts = np.zeros(mdp.transitions.shape)
    np.add.at(counts, (pairs, after), 1)
    assert_binomial(counts, visits[:, None], mdp.transitions.toarray())
    starts = before[1:][done.endings[:-1] > 0]
    assert_binomial(np.bincount(starts, minlength=len(mdp.states)), len(starts), mdp.start)

    outcomes, means = mdp.outcomes, mdp.rewards.ravel()
    noises = mdp.noises[outcomes["noise"]]
    noise = noises["spread"] ** 2 / np.where(noises["kind"] == RewardNoise.UNIFORM, 3, 1)
    squares = outcomes["p"] * (noise + (outcomes["reward"] - means[mdp.pairs]) ** 2)
    variances, errors = np.bincount(mdp.pairs, squares, len(means)), done.rewards - means[pairs]
    often = visits > 500
    assert (abs(np.bincount(pairs, errors, len(means))) <= 5 * np.sqrt(visits * variances) + 1e-6)[
        often
    ].all()
    excess = errors**2 - variances[pairs]
    assert abs(excess.mean()) <= 5 * stats.sem(excess) + 1e-9


@pytest.mark.filterwarnings("error", "ignore:.*symmetric and normalized space")
@pytest.mark.parametrize(("name", "settings"), [example for example in EXAMPLES if example[0] != "gymnasium"])
def test_it_passes_gymnasiums_checks(name, settings):
    import gymnasium

    title = name.title().replace("_", "").replace("Mdp", "MDP")
    exported = gymnasium.make(f"rlx.gymnasium_envs:rlx/{title}-v0", **settings)
    check_env(exported.unwrapped)
    assert exported.spec.max_episode_steps == make(name, **settings).time_limit


def test_listing_and_checking_small_environments_imports_nothing_slow():
    script = (
        "import sys; from rlx.components import Catalogue; from rlx.environments.checks import endless;"
        "endless(Catalogue().make('environment', 'dyna_maze').model);"
        "print({'scipy', 'gymnasium', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
