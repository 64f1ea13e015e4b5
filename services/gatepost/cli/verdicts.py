"""Verdicts for people to read."""

from gatepost.cli.options import print_table
from gatepost.reasons import IN_WORDS
from gatepost.sighting import Result, Verdict

CHECKS = {"plate": "plate", "permit": "permit", "make_model": "make and model"}


def why(verdict: Verdict) -> str:
    if verdict.reasons:
        return " ".join(IN_WORDS[reason] for reason in verdict.reasons)
    passed, unseen = (
        ", ".join(words for name, words in CHECKS.items() if verdict.checks.get(name) is result)
        for result in (Result.PASSED, Result.NOT_SEEN)
    )
    return f"Passed: {passed}." + (f" Not checked: {unseen}." if unseen else "")


def print_verdicts(heading: str, verdicts: list[tuple[str, Verdict]]) -> None:
    rows = [
        [
            name,
            verdict.outcome,
            verdict.plate.text if verdict.plate else "-",
            verdict.permit.design if verdict.permit else "-",
            f"{verdict.make_model.make} {verdict.make_model.model}" if verdict.make_model else "-",
            why(verdict),
        ]
        for name, verdict in verdicts
    ]
    print_table([heading, "Outcome", "Plate", "Permit", "Looks like", "Why"], rows)
