"""Gathers the context that the rules need about a plate."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from uuid import UUID

from sqlmodel import Session, col, select

from gatepost.domain.analysis import PlateRead
from gatepost.domain.names import name_key
from gatepost.domain.rules.context import EnrolledClasses, PolicyContext, Registration
from gatepost.domain.rules.plate import spellings
from gatepost.domain.rules.site import Group
from gatepost.domain.rules.validity import governing
from gatepost.platform.settings import Settings
from gatepost.storage import examples
from gatepost.storage.prepared import run
from gatepost.storage.registration_cache import RegistrationCache
from gatepost.storage.registrations import PLATES, find_registrations, passes_and_blocks
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import PresenceRow, SiteRow

_REVISION = select(SiteRow.registry_revision)
_ON_SITE = select(PresenceRow.plate).where(col(PresenceRow.plate).in_(PLATES))


class PolicyContextLoader:
    def __init__(self, settings: Settings) -> None:
        self.zone = settings.time_zone
        self.cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self._known: tuple[UUID | None, EnrolledClasses] = None, EnrolledClasses()

    def wall_clock(self, now: datetime) -> datetime:
        return now.astimezone(self.zone).replace(tzinfo=None)

    def governing_entries(self, session: Session, plates: list[str], now: datetime) -> dict[str, Registration]:
        load = partial(find_registrations, session, plates)
        registered = self.cache.find(run(session, _REVISION).scalar_one(), plates, load) if self.cache else load()
        entries = defaultdict(list)
        for entry in (*registered.values(), *passes_and_blocks(session, plates)):
            entries[entry.plate].append(entry)
        return {text: governing(found, self.wall_clock(now)) for text, found in entries.items()}

    def load(self, session: Session, plate: PlateRead | None, now: datetime) -> PolicyContext:
        current, plates = examples.heads_revision(session), spellings(plate)
        wall_clock = self.wall_clock(now)
        revision, enrolled = self._known
        if revision != current:
            enrolled = examples.enrolled_classes(session)
            self._known = current, enrolled
        if not plates:
            return PolicyContext(wall_clock, {}, enrolled)
        registry = self.governing_entries(session, plates, now)
        groups = all_settings(session, Group) if any(entry.group for entry in registry.values()) else {}
        on_site = frozenset(run(session, _ON_SITE, plates=plates).scalars())
        return PolicyContext(
            wall_clock,
            registry,
            enrolled,
            groups={name_key(name): each for name, each in groups.items()},
            on_site=on_site,
        )
