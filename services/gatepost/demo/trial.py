"""Runs simulated traffic through the real models and the real decision service, on a simulated clock."""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlmodel import select

from gatepost.bootstrap.wiring import open_embedded
from gatepost.demo.traffic import arrivals, timed_frames
from gatepost.domain.messages import DecideRequest
from gatepost.domain.rules.site import Camera, Gate
from gatepost.domain.verdict import Outcome
from gatepost.platform.progress import track
from gatepost.platform.settings import Settings
from gatepost.storage.registrations import apply_import
from gatepost.storage.site_settings import change_setting
from gatepost.storage.tables import DecisionRow, PulseRow
from gatepost.vision.picture import decode, encoded

CAMERA = "simulated"


@dataclass
class Trial:
    arrivals: int
    frames: int = 0
    with_one_decision: int = 0
    wrongly_admitted: Counter[str] = field(default_factory=Counter)
    """By case. An `allow` answered for any one frame counts."""
    pulsed_twice: int = 0
    valid: Counter[str] = field(default_factory=Counter)
    valid_admitted: Counter[str] = field(default_factory=Counter)
    """Both by light."""


async def run_trial(settings: Settings, count: int, seed: int) -> Trial:
    """On a site that has been taught the demo's permit and cars. Pulses are queued but not sent."""
    rng, now = random.Random(seed), datetime.now(UTC)
    planned, trial = arrivals(count, rng), Trial(count)
    owners: dict[str, int] = {}
    allowed: set[int | None] = set()
    async with open_embedded(settings) as (analyser, decisions):
        service = decisions.service
        service.clock = lambda: now
        with service.database.transaction() as session:
            apply_import(session, [each.registration for each in planned if each.registration], replace=True)
            change_setting(session, Camera, CAMERA, {"mode": "stream"}, CAMERA)
            change_setting(session, Gate, CAMERA, {"barrier": {"kind": "http", "url": "http://relay.invalid"}}, CAMERA)
        for seconds, pixels, in_front in track(timed_frames(planned, rng), "Frames"):
            now += timedelta(seconds=seconds)
            trial.frames += 1
            analysis = await analyser.analyse(decode(encoded(pixels, "JPEG")), CAMERA)
            decision = service.decide(
                DecideRequest(camera=CAMERA, analysis=analysis, digest=str(trial.frames))
            ).decision
            if decision.id:
                owners.setdefault(decision.id, -1 if in_front is None else in_front)
            if decision.outcome is Outcome.ALLOW:
                allowed.add(in_front)
    with service.database.transaction() as session:
        made = Counter(
            owners[str(each)]
            for each in session.exec(select(DecisionRow.id).where(DecisionRow.outcome != Outcome.NONE))
        )
        pulses: defaultdict[int, int] = defaultdict(int)
        for decision_id in session.exec(select(PulseRow.decision)):
            pulses[owners[str(decision_id)]] += 1
    for index, arrival in enumerate(planned):
        trial.with_one_decision += made[index] == 1
        trial.pulsed_twice += pulses[index] > 1
        if arrival.case == "valid":
            trial.valid[arrival.light] += 1
            trial.valid_admitted[arrival.light] += pulses[index] > 0
        elif index in allowed or pulses[index]:
            trial.wrongly_admitted[arrival.case] += 1
    return trial
