import numpy as np
import pytest
from scipy import special, stats

from rlx.kernel import Compiled, Rows, Stream, fma, positions, row, sample
from rlx.kernel.row import find
from tests.compiled import run_compiled

SIZES = [1, 3, 4, 8, 21, 171, 256, 257, 1024]


class Arithmetic(Compiled):
    def __init__(self, x, y, dtype):
        self.x, self.y = row(x, dtype), row(y, dtype)
        self.rows = Rows(np.zeros((9, len(x))), dtype)
        self.numbers = np.zeros(6)

    def halved(self, x):
        return x * 0.5

    def main(self):
        x, y = self.x, self.y
        self.rows[0] = (x + y) * 2 - 1 / (abs(y) + 1)
        self.rows[1] = np.where(x > y, x, -y)
        self.rows[2] = np.maximum(x, y) + np.minimum(x, 0.25) + (x <= y)
        self.rows[3] = np.exp(x) + np.exp2(y) + np.log(abs(x)) + np.log2(abs(y) * 1e-20)
        self.rows[4] = np.tanh(x)
        self.rows[5] = fma(x, y, positions(x)) + np.floor(x) + np.sqrt(np.abs(y))
        self.rows[6] = self.halved(x) - self.halved(y)
        older = x
        for _ in range(5):
            older, x = x, x + older
        self.rows[7] = older
        before = self.rows[8]
        self.rows[8, len(x) - 1] += 3.0
        self.rows[8] += before
        self.numbers[0], self.numbers[1], self.numbers[2] = (y - 9).max(), (y + 9).min(), (y + 9).sum()
        self.numbers[3], self.numbers[4], self.numbers[5] = (
            y.argmax(),
            y[len(y) // 2],
            len(y) + (y > -9).all() - 2 * (y < y.max()).all(),
        )


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-9), (np.float32, 1e-5)])
@pytest.mark.parametrize("size", SIZES)
def test_rows_agree_with_numpy(size, dtype, tolerance):
    x, y = np.random.default_rng(size).normal(size=(2, size))
    plain, compiled = Arithmetic(x, y, dtype), run_compiled(Arithmetic(x, y, dtype))
    plain.main()
    np.testing.assert_allclose(compiled.rows.data, plain.rows.data, rtol=tolerance, atol=tolerance)
    np.testing.assert_allclose(compiled.numbers, plain.numbers, rtol=tolerance)


class Sampler(Compiled):
    def __init__(self, weights, draws):
        self.weights, self.draws = row(weights), np.array(draws, float)
        self.picked = np.zeros(len(draws), int)

    def main(self):
        for i in range(len(self.draws)):
            self.picked[i] = sample(self.weights, self.draws[i])


@pytest.mark.parametrize("size", [4, 10, 64, 65, 171, 300, 4096])
def test_sampling_inverts_the_distribution_function(size):
    rng = np.random.default_rng(size)
    weights, draws = rng.random(size) * (np.arange(size) % 3 > 0), rng.random(2000)
    expected = np.searchsorted(np.cumsum(weights) / weights.sum(), draws, side="right")
    assert (run_compiled(Sampler(weights, draws)).picked == expected).all()


def test_sampling_never_runs_off_either_end():
    edges = [0.0, np.nextafter(1, 0)]
    assert run_compiled(Sampler([0.1] * 10, edges)).picked.tolist() == [0, 9]
    assert run_compiled(Sampler([0, *[0.1] * 7, 0, 0], edges)).picked.tolist() == [1, 7]


@pytest.mark.parametrize("size", [96, 171, 300])
def test_a_long_row_never_gives_an_index_without_weight(size):
    rng = np.random.default_rng(size)
    for _ in range(50):
        weights = np.zeros(size)
        weights[rng.choice(size, 5)] = 10 ** rng.uniform(-20, 0, 5)
        sums = np.cumsum(weights)[weights > 0] / weights.sum()
        draws = np.clip([0, *sums, *np.nextafter(sums, 0), *np.nextafter(sums, 2)], 0, np.nextafter(1, 0))
        assert weights[run_compiled(Sampler(weights, draws)).picked].all()


class Finder(Compiled):
    def __init__(self, values):
        self.values, self.found = row(values), np.zeros(4, int)

    def main(self):
        self.found[0], self.found[1] = find(self.values, 7.0), self.values.argmax()
        self.found[2], self.found[3] = find(self.values, 0.0), find(self.values, 1.0)


@pytest.mark.parametrize("size", [3, 8, 21, 64, 65])
def test_the_first_of_equal_numbers_is_found_and_padding_is_not(size):
    values = [*[1] * (size - 2), 7, 7]
    plain = Finder(values)
    plain.main()
    assert run_compiled(Finder(values)).found.tolist() == plain.found.tolist() == [size - 2, size - 2, -1, 0]


@pytest.mark.parametrize("size", [4, 10, 171])
def test_a_row_of_nan_gives_an_index_in_range(size):
    assert run_compiled(Sampler([np.nan] * size, [0.5])).picked.tolist() == [0]
    assert run_compiled(Arithmetic([0] * 4, [np.nan] * 4, np.float64)).numbers[3] == 0


class Exponentials(Compiled):
    def __init__(self, x):
        self.x, self.exp2, self.tanh = row(x), row(x), row(x)

    def main(self):
        self.exp2, self.tanh = np.exp2(self.x), np.tanh(self.x)


def test_exponentials_are_exact_at_the_extremes():
    done = run_compiled(Exponentials([0, -1, -np.inf, -2000, 2000, np.inf, 10, np.nan]))
    np.testing.assert_array_equal(done.exp2, [1, 0.5, 0, 0, np.inf, np.inf, 1024, np.nan])
    np.testing.assert_array_equal(done.tanh[[0, 2, 3, 4, 5, 7]], [0, -1, -1, 1, 1, np.nan])


class Draws(Compiled):
    def __init__(self, count):
        self.rng, self.like = Stream(12345), row(np.zeros(4))
        self.uniform, self.normal, self.keys = np.zeros(count), np.zeros(count), Rows(np.zeros((count, 4)))

    def main(self):
        for i in range(len(self.uniform)):
            self.uniform[i], self.normal[i] = self.rng.uniform(), self.rng.normal()
            self.keys[i] = self.rng.keys(self.like)


def test_a_stream_is_the_same_with_and_without_compilation():
    plain, compiled = Draws(1000), run_compiled(Draws(1000))
    plain.main()
    assert (plain.uniform == compiled.uniform).all()
    assert (plain.keys.data == compiled.keys.data).all()
    np.testing.assert_allclose(plain.normal, compiled.normal, rtol=1e-14)


def test_draws_have_their_distributions():
    draws = run_compiled(Draws(1_000_000))
    assert stats.kstest(draws.uniform, "uniform").pvalue > 0.001
    assert stats.kstest(draws.normal, "norm").pvalue > 0.001
    assert stats.binomtest(int((abs(draws.normal) > 3.8).sum()), 10**6, 2 * special.ndtr(-3.8)).pvalue > 0.001
    _, orders = np.unique(draws.keys.data.argsort(axis=1) @ [64, 16, 4, 1], return_counts=True)
    assert len(orders) == 24
    assert stats.chisquare(orders).pvalue > 0.001


class NamedDraws(Compiled):
    def __init__(self, count):
        self.rng, self.counts = Stream(7), np.array([0.01, 0.0, 2.0, 5.0])
        self.draws = np.zeros((len(DISTRIBUTIONS), count))

    def main(self):
        rng = self.rng
        for i in range(self.draws.shape[1]):
            continuous = (
                rng.gamma(0.3),
                rng.gamma(4),
                rng.beta(0.5, 3),
                rng.exponential(),
                rng.dirichlet(self.counts)[2],
            )
            counted = rng.poisson(3), rng.poisson(500.5), rng.binomial(9, 0.3), rng.binomial(1000, 0.02)
            self.draws[:5, i], self.draws[5:9, i] = row(continuous), row(counted)
            self.draws[9, i] = rng.choice((1, 0, 3))


DISTRIBUTIONS = [stats.gamma(0.3), stats.gamma(4), stats.beta(0.5, 3), stats.expon(), stats.beta(2, 5.01)]
DISTRIBUTIONS += [stats.poisson(3), stats.poisson(500.5), stats.binom(9, 0.3), stats.binom(1000, 0.02)]
DISTRIBUTIONS += [stats.rv_discrete(values=([0, 2], [0.25, 0.75]))]


def test_the_named_draws_have_scipys_distributions():
    draws, plain = run_compiled(NamedDraws(100_000)).draws, NamedDraws(20)
    plain.main()
    np.testing.assert_allclose(plain.draws, draws[:, :20], rtol=1e-9)
    spread = np.random.default_rng(0).random(draws.shape[1])
    for number, (sample_, distribution) in enumerate(zip(draws, DISTRIBUTIONS, strict=True)):
        within_a_step = spread * distribution.pmf(sample_) if number >= 5 else 0
        assert stats.kstest(distribution.cdf(sample_) - within_a_step, "uniform").pvalue > 0.001, number
