"""Times the decision call on a large site against a small one."""

import gc
import random
import time
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import numpy as np
from pydantic import SecretStr
from sqlalchemy import insert
from support.analyses import EMPTY, analysis
from support.databases import new_database
from support.gatehouse import FULL, Gatehouse
from support.servers import postgres_server

from gatepost.application.imports import apply_import
from gatepost.cli.options import print_table
from gatepost.domain.imports.planning import Listing
from gatepost.platform.settings import load_settings
from gatepost.storage.tables import DecisionRow

SIZES = ((1_000, 10_000), (100_000, 1_000_000))
"""The registrations and decisions of the small site and the large one. Chosen by judgement, like the counts below."""
PASSAGES = 1000
"""How many passages are timed on each site."""
LATER_FRAMES = 4
"""How many frames of a passage follow its first."""
BATCH = 10_000
"""How many decisions are inserted in one transaction."""


def filled(settings, registrations, decisions):
    """Returns a site with this many registrations and decisions, and its plates."""
    gate, plates, rng = Gatehouse(settings), [f"AB{number:06}" for number in range(registrations)], random.Random(0)
    gate.send(analysis())
    pattern = gate.stored(DecisionRow)[0].model_dump()
    apply_import(gate.site, Listing([{"plate": plate, **FULL} for plate in plates]), by="benchmark")
    for start in range(0, decisions, BATCH):
        rows = []
        for number in range(start, start + BATCH):
            plate, moment = rng.choice(plates), datetime(2026, 3, 10, tzinfo=UTC) + timedelta(seconds=30 * number)
            rows.append(
                pattern | {"id": uuid4(), "plate": plate, "registration": plate, "time": moment, "changed": moment}
            )
        with gate.transaction() as session:
            session.connection().execute(insert(DecisionRow), rows)
    return gate, plates


def timed(sites):
    """Times passages on the sites. They take turns, so that a noisy moment falls on both."""
    rng, times = random.Random(1), [{"new passage": [], "any frame": []} for _ in sites]
    gc.freeze()  # As the servers do.
    for _ in range(PASSAGES):
        for (gate, plates), own in zip(sites, times, strict=True):
            seen = analysis(rng.choice(plates))
            seen = seen.model_copy(update={"appearance": seen.appearance.model_copy(update={"embedding": [17] * 128})})
            gate.wait(15)
            for number, frame in enumerate([seen] * (1 + LATER_FRAMES) + [EMPTY]):
                started = time.perf_counter()
                gate.send(frame)
                for kind in list(own)[bool(number) :]:
                    own[kind].append(1000 * (time.perf_counter() - started))
    return times


def measure(bench):
    rows = []
    with postgres_server() as postgres:
        for database in ("SQLite", "PostgreSQL"):
            sites = []
            for size in SIZES:
                url = SecretStr(new_database(postgres)) if database == "PostgreSQL" else None
                settings = load_settings(bench.work / f"{database}{size[0]}").model_copy(update={"database_url": url})
                sites.append(filled(settings, *size))
            for size, times in zip(SIZES, timed(sites), strict=True):
                figures = ("{:.1f} / {:.1f} ms".format(*np.percentile(each, (50, 99))) for each in times.values())
                rows.append([database, *(f"{count:,}" for count in size), *figures])
    print_table(["Database", "Registrations", "Decisions", "New passage, p50 / p99", "Any frame"], rows)
