"""The steps from an empty site to a live gate."""

from enum import StrEnum, auto

from pydantic import computed_field

from gatepost.domain.frozen import Frozen


class State(StrEnum):
    """How one step stands. Only a missing one keeps a gate from being ready."""

    DONE = auto()
    MISSING = auto()
    ADVICE = auto()


class Step(Frozen):
    """One step, with what was found."""

    id: str
    title: str
    state: State
    finding: str
    page: str | None = None
    """The path of the console's page on which to take it."""


class GateChecklist(Frozen):
    """One gate's own steps."""

    gate: str
    shadow: bool
    live: bool
    """Whether it opens a barrier now."""
    steps: list[Step]
    missing: list[str]
    """The titles of the site's steps and its own that are missing."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ready(self) -> bool:
        return not self.missing

    @computed_field  # type: ignore[prop-decorator]
    @property
    def summary(self) -> str:
        if self.ready:
            return "Live, and it meets every requirement." if self.live else "Ready to go live."
        return f"{'Live, but not' if self.live else 'Not'} ready. Still to do: {'; '.join(self.missing)}."


class Checklist(Frozen):
    """The steps of the whole site, and then each gate's."""

    days: int
    site: list[Step]
    gates: list[GateChecklist]

    @property
    def next_step(self) -> Step | None:
        steps = [*self.site, *(step for gate in self.gates for step in gate.steps)]
        return next((step for step in steps if step.state is State.MISSING), None)
