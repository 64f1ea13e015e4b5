"""Times the gate report, the checklist and the drawing of a sample on a site with a million decisions."""

import random
from datetime import timedelta

from bench import median_ms
from pydantic import SecretStr
from support.analyses import analysis
from support.databases import new_database
from support.gatehouse import Gatehouse
from support.servers import postgres_server
from support.traffic import store_passages

from gatepost.application.going_live.checklist import checklist
from gatepost.application.going_live.marks import draw_sample, mark_decision
from gatepost.application.going_live.report import gate_report
from gatepost.cli.options import print_table
from gatepost.domain.going_live.marks import Judgement
from gatepost.platform.settings import load_settings
from gatepost.storage.tables import DecisionRow

VEHICLES = 2000
"""How many vehicles come. Chosen by judgement, like the counts below."""
ALLOWED, HELD = 475, 25
"""How often each is allowed, and held."""
PICTURED = 50
"""One vehicle in this many still has its pictures."""
SPREAD = timedelta(days=90)


def filled(settings):
    gate, rng = Gatehouse(settings), random.Random(0)
    gate.send(analysis())
    verdict = gate.stored(DecisionRow)[0].verdict
    for number in range(VEHICLES):
        own = {"pictured": number % PICTURED == 0, "over": SPREAD, "registration": f"AB{number:04}", "verdict": verdict}
        store_passages(gate, rng, ALLOWED, **own)
        store_passages(gate, rng, HELD, own_outcome="review", own_reason="permit_missing", waited=number % 90, **own)
    return gate.site


def timed(site):
    draws = []
    for _ in range(5):
        draws.append(median_ms(lambda _: draw_sample(site, None, "benchmark"), [None]))
        for each in draw_sample(site, None, "benchmark"):
            mark_decision(site, each.decision, Judgement.RIGHT, "", "benchmark")
    reports = [median_ms(lambda days: gate_report(site, days), [days] * 5) for days in (14, 90)]
    return [*reports, median_ms(lambda days: checklist(site, days), [14] * 5), sorted(draws)[2]]


def measure(bench):
    rows = []
    with postgres_server() as postgres:
        for database, url in (("SQLite", None), ("PostgreSQL", SecretStr(new_database(postgres)))):
            changes = {"database_url": url, "location": (51.5, 0)}
            site = filled(load_settings(bench.work / f"reports{database}").model_copy(update=changes))
            if url:
                with site.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
                    connection.exec_driver_sql("VACUUM ANALYZE")  # As autovacuum would have by now.
            rows.append([database, *(f"{each:,.0f} ms" for each in timed(site))])
    print_table(["Database", "Report, 14 days", "Report, 90 days", "Checklist", "Draw a sample"], rows)
