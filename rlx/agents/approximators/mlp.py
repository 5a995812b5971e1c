from typing import Any, Literal

import numpy as np

from rlx.agents.approximators.base import Approximator, Function
from rlx.agents.approximators.features import Features, features_of
from rlx.agents.task import Task
from rlx.components import register, setting
from rlx.kernel import Compiled, Row, Rows, fma, pick, row
from rlx.kernel.row import MAX_ROW_LENGTH, padded

NONE, ALL = -1, -2
QUADRATIC_REACH = 1.92032


class Tanh(Compiled):
    def apply(self, x: Row) -> Any:
        return np.tanh(x)


class Quadratic(Compiled):
    """A parabola on either side of 0, flat beyond its turning points."""

    def apply(self, x: Row) -> Any:
        clipped = np.minimum(np.maximum(x, -QUADRATIC_REACH), QUADRATIC_REACH)
        return fma(clipped * abs(clipped), -0.5 / QUADRATIC_REACH, clipped)


class ForwardPass(Compiled):
    """The hidden units and the outputs of every network on one input, kept for reuse."""

    def __init__(self, features: Features, count: int, width: int, hidden: int) -> None:
        self.code = row(features.blank() * np.nan)
        self.hidden = Rows(np.zeros((count, hidden)), np.float32)
        self.outputs = Rows(np.zeros(width))
        self.outdated = ALL  # the one network that has changed since, or NONE or ALL

    def outdated_networks(self) -> tuple[int, int]:
        """As a range. A row's length is a constant, so a single network is compiled without a loop."""
        if len(self.outputs[0]) == 1:
            return 0, 1
        return (0, len(self.hidden)) if self.outdated == ALL else (self.outdated, self.outdated + 1)

    def outdate(self, network: int) -> None:
        self.outdated = network if self.outdated == NONE or self.outdated == network else ALL


class Networks(Function):
    """A network per output, each with one hidden layer of float32 weights, held as a row per input.

    The passes for the last two inputs are kept, so a step repeats only those that an update has outdated.
    """

    def __init__(self, mlp: "Mlp", task: Task, count: int, width: int, initial: float) -> None:
        self.features, self.count = features_of(task, mlp.normalise), count
        self.activation = Tanh() if mlp.activation == "tanh" else Quadratic()
        self.units, self.spread = mlp.hidden, mlp.initial_range
        lanes = padded(mlp.hidden, itemsize=4)  # the padding's weights are 0, and so are their gradients
        task.reserve(mlp.nbytes(task, count, width), "the networks")
        self.hidden_weights = Rows(np.zeros((count * self.features.size, lanes)), np.float32)
        self.output_weights = Rows(np.zeros((count, lanes)), np.float32)
        self.biases = np.full(count, initial)
        self.first_pass, self.second_pass = (
            ForwardPass(self.features, count, width, lanes) for _ in range(2)
        )
        self.first_is_newer = False
        self.rng, self.clock = task.stream(), task.clock
        task.to_start.append(self)

    def start(self) -> None:
        self._randomise(self.hidden_weights)
        self._randomise(self.output_weights)
        for network in range(self.count):
            self.biases[network] += self.rng.between(-self.spread, self.spread)

    def _randomise(self, weights: Rows) -> None:
        for i in range(len(weights)):
            for unit in range(self.units):
                weights[i, unit] = self.rng.between(-self.spread, self.spread)

    def outputs(self, state: Any) -> Row:
        forward = self._pass_for(state)
        if forward.outdated != NONE:
            self._refresh(forward)
        return forward.outputs[0]

    def output(self, state: Any, index: int) -> float:
        return self._current(state, index).outputs[0, index]

    def add(self, state: Any, index: int, step: float) -> None:
        forward, phi = self._current(state, index), self.features
        hidden, output_weights, code = forward.hidden[index], self.output_weights[index], forward.code
        back = fma(-hidden, hidden, 1.0) * output_weights * step
        for k in range(phi.active_count(code)):
            i = index * phi.size + phi.index(code, k)
            self.hidden_weights[i] = fma(back, phi.value(code, k), self.hidden_weights[i])
        self.output_weights[index] = fma(hidden, step, output_weights)
        self.biases[index] += step
        self.first_pass.outdate(index)
        self.second_pass.outdate(index)

    def feature_weights(self, feature: int) -> Row:
        """Those into the hidden layer. The networks' features are numbered one network after another."""
        return self.hidden_weights[feature]

    def _pass_for(self, state: Any) -> ForwardPass:
        code = self.features.encode(state)
        newer, older = pick(
            self.first_is_newer, (self.first_pass, self.second_pass), (self.second_pass, self.first_pass)
        )
        if (code == newer.code).all():
            return newer
        if not (code == older.code).all():
            older.code, older.outdated = code, ALL
            self.first_is_newer = not self.first_is_newer
        return older

    def _current(self, state: Any, network: int) -> ForwardPass:
        forward = self._pass_for(state)
        if forward.outdated == ALL or forward.outdated == network:
            self._refresh(forward)
        return forward

    def _refresh(self, forward: ForwardPass) -> None:
        """Layer by layer, so that the CPU can overlap the networks."""
        phi, code = self.features, forward.code
        first, end = forward.outdated_networks()
        for network in range(first, end):
            total = phi.dot(code, self, network * phi.size)
            nan_if_diverged = total * 0.0  # as the activation would hide an infinite weight
            forward.hidden[network] = self.activation.apply(total) + nan_if_diverged
        for network in range(first, end):
            output = (forward.hidden[network] * self.output_weights[network]).sum() + self.biases[network]
            forward.outputs[0, network] = output
            self.clock.check_divergence(output)
        forward.outdated = NONE


@register("mlp")
class Mlp(Approximator):
    """A network per action, with one hidden layer and a linear output, trained by plain gradient steps."""

    is_linear = False

    hidden: int = setting(15, "hidden units", ge=1, le=MAX_ROW_LENGTH)
    activation: Literal["tanh", "quadratic"] = setting(
        "tanh", "quadratic is van Hasselt's stand-in for tanh; its slope is taken as 1 - y^2"
    )
    initial_range: float = setting(0.3, "weights start uniformly within this distance of 0", ge=0)
    normalise: bool = setting(False, "first map the observation's bounds to -1 and 1")

    def nbytes(self, task: Task, count: int, width: int) -> int:
        return 4 * count * features_of(task).size * padded(self.hidden, itemsize=4)

    def build(self, task: Task, count: int, width: int, initial: float) -> Networks:
        return Networks(self, task, count, width, initial)
