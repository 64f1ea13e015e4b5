"""Simulated arrivals through the real models: python benchmarks/traffic.py [ARRIVALS [SEED]]"""

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from gatepost.demo.run import set_up_site, throw_away
from gatepost.demo.trial import run_trial
from gatepost.platform.settings import load_settings


def main(arrivals: Annotated[int, typer.Argument()] = 1000, seed: Annotated[int, typer.Argument()] = 1):
    with tempfile.TemporaryDirectory() as folder:
        settings = throw_away(load_settings(Path(folder)))
        asyncio.run(set_up_site(settings))
        print(json.dumps(vars(asyncio.run(run_trial(settings, arrivals, seed)))))


typer.run(main)
