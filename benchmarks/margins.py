"""How often the gate report's margin holds the true rate, on simulated sites: python benchmarks/margins.py"""

import random
import sys
import tempfile
from pathlib import Path
from statistics import mean

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from support.gatehouse import Gatehouse
from support.traffic import store_passages

from gatepost.application.going_live.marks import draw_sample, mark_decision
from gatepost.application.going_live.report import gate_report
from gatepost.cli.options import print_table
from gatepost.domain.going_live.marks import Judgement
from gatepost.platform.settings import load_settings

SITES = 100
"""How many sites are simulated in each setting. Chosen by judgement, like the figures below."""
DAILY_ADMISSIONS = 200
DAILY_RATES = {"2% throughout": [0.02] * 5, "Falling from 20% to 0%": [0.2, 0.15, 0.1, 0.05, 0]}
NOTICED = 0.3
"""The share of wrong admissions that staff mark by choice. They choose no right one."""


def simulated(rates, rng):
    """Returns one site's true share of wrong admissions, and its report's. Staff check one sample a day."""
    with tempfile.TemporaryDirectory() as folder:
        gate, wrong = Gatehouse(load_settings(Path(folder))), set()
        for rate in rates:
            gate.wait(86400)
            today = [each for each in store_passages(gate, rng, DAILY_ADMISSIONS, dark=True) if rng.random() < rate]
            wrong.update(today)
            noticed = [each for each in today if rng.random() < NOTICED]
            for each in noticed + [each.decision for each in draw_sample(gate.site, None, "simulation")]:
                mark_decision(gate.site, each, Judgement.WRONG if each in wrong else Judgement.RIGHT, "", "simulation")
        found = gate_report(gate.site, 14).gates[0].night.admissions
        gate.site.database.close()
    return len(wrong) / found.passages, found.wrong


rows = []
for name, rates in DAILY_RATES.items():
    sites = [simulated(rates, random.Random(seed)) for seed in range(SITES)]
    figures = (
        mean(true for true, _ in sites),
        mean(found.share for _, found in sites),
        mean(found.low <= true <= found.high for true, found in sites),
    )
    rows.append([name, *(f"{each:.1%}" for each in figures)])
print_table(["Wrong admissions", "True share", "Mean estimate", "Margins that held it"], rows)
