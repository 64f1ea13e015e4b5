"""Prints verdicts as a table for people to read."""

from gatepost.cli.options import print_table
from gatepost.domain.verdict import Verdict


def print_verdicts(heading: str, verdicts: list[tuple[str, Verdict]]) -> None:
    rows = [
        [
            name,
            verdict.outcome,
            verdict.plate.text if verdict.plate else "-",
            verdict.permit.design if verdict.permit else "-",
            f"{verdict.make_model.make} {verdict.make_model.model}" if verdict.make_model else "-",
            verdict.in_words,
        ]
        for name, verdict in verdicts
    ]
    print_table([heading, "Outcome", "Plate", "Permit", "Looks like", "Why"], rows)
