"""Gathers the facts that the rules need about a plate."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from uuid import UUID

from sqlmodel import Session, col, select

from gatepost.decision.registry.cache import RegistrationCache
from gatepost.decision.rules.facts import Facts, Knowledge, Registration
from gatepost.decision.rules.plate import spellings
from gatepost.decision.rules.site import Group
from gatepost.decision.rules.standing import governing
from gatepost.decision.store import lessons
from gatepost.decision.store.prepared import run
from gatepost.decision.store.registrations import PLATES, find_registrations, standing_entries
from gatepost.decision.store.site_settings import all_settings
from gatepost.decision.store.tables import PresenceRow, SiteRow
from gatepost.names import name_key
from gatepost.settings import Settings
from gatepost.sighting import PlateRead

_REVISION = select(SiteRow.registry_revision)
_ON_SITE = select(PresenceRow.plate).where(col(PresenceRow.plate).in_(PLATES))


class FactFinder:
    def __init__(self, settings: Settings) -> None:
        self.zone = settings.time_zone
        self.cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self._known: tuple[UUID | None, Knowledge] = None, Knowledge()

    def wall_clock(self, now: datetime) -> datetime:
        return now.astimezone(self.zone).replace(tzinfo=None)

    def governing_entries(self, session: Session, plates: list[str], now: datetime) -> dict[str, Registration]:
        load = partial(find_registrations, session, plates)
        registered = self.cache.find(run(session, _REVISION).scalar_one(), plates, load) if self.cache else load()
        entries = defaultdict(list)
        for entry in (*registered.values(), *standing_entries(session, plates)):
            entries[entry.plate].append(entry)
        return {text: governing(found, self.wall_clock(now)) for text, found in entries.items()}

    def about(self, session: Session, plate: PlateRead | None, now: datetime) -> Facts:
        current, plates = lessons.heads_revision(session), spellings(plate)
        wall_clock = self.wall_clock(now)
        revision, knowledge = self._known
        if revision != current:
            knowledge = lessons.knowledge(session)
            self._known = current, knowledge
        if not plates:
            return Facts(wall_clock, {}, knowledge)
        registry = self.governing_entries(session, plates, now)
        groups = all_settings(session, Group) if any(entry.group for entry in registry.values()) else {}
        on_site = frozenset(run(session, _ON_SITE, plates=plates).scalars())
        return Facts(
            wall_clock,
            registry,
            knowledge,
            groups={name_key(name): each for name, each in groups.items()},
            on_site=on_site,
        )
