from rlx.agents.one_step.critic import CriticAgent
from rlx.agents.parts.values import ActionValues
from rlx.agents.targets import TargetPolicy
from rlx.agents.task import Task, Transition
from rlx.components import register, setting
from rlx.core.errors import SettingError
from rlx.kernel import pick


@register("acla")
class Acla(CriticAgent):
    """The preference P(s,a) moves to the high target if V's error is positive, and otherwise to the low one.

    The actor critic learning automaton. Van Hasselt (2011), Section 5.7.
    """

    estimates_of = "states"

    targets: tuple[float, float] = setting((0.0, 1.0), "the low and the high target")

    def check(self) -> None:
        if self.targets[0] >= self.targets[1]:
            raise SettingError("the first target must be below the second, as in [0, 1].", "targets")

    def target_policy(self) -> TargetPolicy | None:
        """Its preferences are not values, so it is not known where a Boltzmann policy on them settles."""
        target = super().target_policy()
        return None if target and target.temperature else target

    def actor(self, task: Task) -> ActionValues:
        return self.action_values(task, initial=0.0)

    def learn(self, t: Transition) -> None:
        low, high = self.targets
        self.q.update(t.state, t.action, pick(self.criticise(t) > 0, high, low))
