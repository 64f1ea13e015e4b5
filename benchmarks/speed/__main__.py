"""Gatepost against the papers' pipeline, side by side: python benchmarks/speed ACCEPTANCE_SETS [PART]..."""

import sys
import tempfile
from enum import StrEnum, auto
from pathlib import Path
from typing import Annotated

import typer

sys.path.append(str(Path(__file__).parents[2] / "tests"))  # For the real servers.


class Part(StrEnum):
    """The parts of the benchmark that can be run."""

    FRAMES = auto()
    DECISIONS = auto()
    REPORTS = auto()
    START = auto()
    SOAK = auto()


def main(
    sets: Path,
    parts: Annotated[list[Part] | None, typer.Argument(help="By default frames, decisions and start.")] = None,
    minutes: Annotated[float, typer.Option(help="Of the soak.")] = 30,
):
    import decisions
    import frames
    import reports
    import soak
    import start
    from bench import Bench

    modules = {"frames": frames, "decisions": decisions, "reports": reports, "start": start, "soak": soak}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sets, Path(folder), minutes)
        for part in parts or (Part.FRAMES, Part.DECISIONS, Part.START):
            modules[part].measure(bench)
            print(flush=True)


typer.run(main)
