"""The `gatepost go-live` commands."""

from typing import TYPE_CHECKING, Annotated
from uuid import UUID

import typer

from gatepost.cli.options import DEFAULT_DATA, Data, open_site, print_table
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.going_live.marks import Judgement
from gatepost.domain.going_live.report import DEFAULT_DAYS, MAX_DAYS

if TYPE_CHECKING:
    from gatepost.domain.going_live.checklist import Step
    from gatepost.domain.going_live.report import GateReport

app = typer.Typer(help="Find out whether a gate is ready to go live. docs/going-live.md is the guide.")
Days = Annotated[int, typer.Option(min=1, max=MAX_DAYS, help="How many days of traffic count.")]
Gate = Annotated[str | None, typer.Option(metavar="NAME", help="One gate. By default, all.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, as the API gives it.")]


def _print_steps(heading: str, steps: list["Step"]) -> None:
    print(heading)
    print_table(["State", "Step", "Finding"], [[each.state, each.title, each.finding] for each in steps])


@app.command()
def checklist(gate: Gate = None, days: Days = DEFAULT_DAYS, as_json: Json = False, data: Data = DEFAULT_DATA) -> None:
    """Say whether each gate is ready, and what is missing. The exit status is 1 if anything is."""
    from gatepost.application.going_live.checklist import checklist

    found = checklist(open_site(data), days, gate)
    if as_json:
        print(found.model_dump_json(indent=2))
    else:
        _print_steps("The site", found.site)
        for each in found.gates:
            _print_steps(f"\nGate {each.gate}: {each.summary}", each.steps)
    raise typer.Exit(found.next_step is not None)


def _print_gate(report: "GateReport") -> None:
    print(f"\nGate {report.gate}{', in shadow mode' * report.shadow}")
    rows = [
        [line.label, *(f"{value} ({basis})" if basis else value for value, basis in (line.day, line.night))]
        for line in (*report.lines, *report.other_evidence)
    ]
    print_table(["", "By day", "By night"], rows)
    if report.regulars:
        print("\nThe regulars who are stopped most")
        rows = [[each.plate, f"{each.stops} of {each.passages}", each.cause, each.remedy] for each in report.regulars]
        print_table(["Plate", "Stopped", "Cause", "Remedy"], rows)


@app.command()
def report(gate: Gate = None, days: Days = DEFAULT_DAYS, as_json: Json = False, data: Data = DEFAULT_DATA) -> None:
    """Show how well each gate decides, by day and by night."""
    from gatepost.application.going_live.report import gate_report

    found = gate_report(open_site(data), days, gate)
    if as_json:
        print(found.model_dump_json(indent=2))
        return
    print(f"The last {found.period}. {found.night_means}" if found.gates else "There is no gate yet.")
    for each in found.gates:
        _print_gate(each)


@app.command()
def sample(gate: Gate = None, data: Data = DEFAULT_DATA) -> None:
    """Draw decisions at random for staff to mark, or list those that still wait for a mark."""
    from gatepost.application.going_live.marks import draw_sample

    drawn = draw_sample(open_site(data), frozenset({gate}) if gate else None, COMMAND_LINE)
    print_table(
        ["Decision", "Decided", "Reason"], [[str(each.decision), each.decided, each.reason or ""] for each in drawn]
    )


@app.command()
def mark(
    decision: Annotated[UUID, typer.Argument(help="The decision's id.")],
    judgement: Judgement,
    note: Annotated[str, typer.Option(help="What was wrong.")] = "",
    data: Data = DEFAULT_DATA,
) -> None:
    """Mark what Gatepost decided as right or wrong, or change its mark. This opens nothing."""
    from gatepost.application.going_live.marks import mark_decision

    marked = mark_decision(open_site(data), decision, judgement, note, COMMAND_LINE)
    print(f"Gatepost's {marked.decided} is marked {judgement}.")
