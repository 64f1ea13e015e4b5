"""Runs simulated traffic through the real models and the real decision service, on a simulated clock."""

import random
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from gatepost.application.decisions import all_decisions
from gatepost.application.imports import apply_import
from gatepost.application.passages import decide
from gatepost.application.site_settings import change_setting
from gatepost.bootstrap.wiring import open_embedded
from gatepost.demo.traffic import arrivals, timed_frames
from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.imports.planning import Listing
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.search import Search
from gatepost.domain.verdict import Outcome
from gatepost.platform.progress import track
from gatepost.platform.settings import Settings
from gatepost.storage.outbox import queued_pulses
from gatepost.vision.picture import decode, encoded

CAMERA = "simulated"


@dataclass
class Trial:
    """The counts that a simulated run produces."""

    arrivals: int
    frames: int = 0
    with_one_decision: int = 0
    wrongly_admitted: Counter[str] = field(default_factory=Counter)
    """The count for each case. An `allow` answered for any one frame counts."""
    pulsed_twice: int = 0
    valid: Counter[str] = field(default_factory=Counter)
    valid_admitted: Counter[str] = field(default_factory=Counter)
    """This and `valid` are counts for each kind of light."""


async def run_trial(settings: Settings, count: int, seed: int) -> Trial:
    """Runs arrivals on a site that knows the demo's permit and cars. Pulses are queued but not sent."""
    rng, now = random.Random(seed), datetime.now(UTC)
    planned, trial = arrivals(count, rng), Trial(count)
    owners: dict[str, int] = {}
    allowed: set[int | None] = set()
    async with open_embedded(settings) as (analyser, decisions):
        site = decisions.site
        site.clock = lambda: now
        apply_import(
            site,
            Listing([each.registration for each in planned if each.registration], replace=True),
            COMMAND_LINE,
            force=True,
        )
        change_setting(site, Camera, CAMERA, {"mode": "stream"}, CAMERA)
        change_setting(site, Gate, CAMERA, {"barrier": {"kind": "http", "url": "http://relay.invalid"}}, CAMERA)
        for seconds, pixels, in_front in track(timed_frames(planned, rng), "Frames"):
            now += timedelta(seconds=seconds)
            trial.frames += 1
            analysis = await analyser.analyse(decode(encoded(pixels, "JPEG")), CAMERA)
            decision = decide(site, DecideRequest(camera=CAMERA, analysis=analysis, digest=str(trial.frames))).decision
            if decision.id:
                owners.setdefault(decision.id, -1 if in_front is None else in_front)
            if decision.outcome is Outcome.ALLOW:
                allowed.add(in_front)
    made = Counter(owners[str(each.id)] for each in all_decisions(site, Search()) if each.outcome is not Outcome.NONE)
    with site.transaction() as transaction:
        pulses = Counter(owners[str(pulse.decision)] for pulse in queued_pulses(transaction))
    for index, arrival in enumerate(planned):
        trial.with_one_decision += made[index] == 1
        trial.pulsed_twice += pulses[index] > 1
        if arrival.case == "valid":
            trial.valid[arrival.light] += 1
            trial.valid_admitted[arrival.light] += pulses[index] > 0
        elif index in allowed or pulses[index]:
            trial.wrongly_admitted[arrival.case] += 1
    return trial
