"""Loads what the rules need to know about a plate."""

from collections import defaultdict
from datetime import datetime
from functools import partial
from uuid import UUID

from gatepost.domain.analysis import PlateRead
from gatepost.domain.names import name_key
from gatepost.domain.rules.context import EnrolledClasses, PolicyContext, Registration
from gatepost.domain.rules.plate import spellings
from gatepost.domain.rules.site import Group
from gatepost.domain.rules.validity import governing
from gatepost.platform.settings import Settings
from gatepost.storage import examples
from gatepost.storage.database import Transaction
from gatepost.storage.presence import plates_on_site
from gatepost.storage.registration_cache import RegistrationCache
from gatepost.storage.registrations import find_registrations, passes_and_blocks, registry_revision
from gatepost.storage.site_settings import all_settings


class PolicyContextLoader:
    """Builds a `PolicyContext`, with registrations cached in Redis and the enrolled classes cached in memory."""

    def __init__(self, settings: Settings) -> None:
        self.zone = settings.time_zone
        self.cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self._enrolled: tuple[UUID | None, EnrolledClasses] = None, EnrolledClasses()

    def wall_clock(self, now: datetime) -> datetime:
        """Returns the time on the site's clock, without a zone."""
        return now.astimezone(self.zone).replace(tzinfo=None)

    def governing_entries(self, transaction: Transaction, plates: list[str], now: datetime) -> dict[str, Registration]:
        """Returns, for each plate, the registration, visitor pass or block by which it is judged now."""
        load = partial(find_registrations, transaction, plates)
        registered = self.cache.find(registry_revision(transaction), plates, load) if self.cache else load()
        entries = defaultdict(list)
        for entry in (*registered.values(), *passes_and_blocks(transaction, plates)):
            entries[entry.plate].append(entry)
        return {text: governing(found, self.wall_clock(now)) for text, found in entries.items()}

    def load(self, transaction: Transaction, plate: PlateRead | None, now: datetime) -> PolicyContext:
        """Returns the context for every plate that this read might be."""
        current, plates = examples.heads_revision(transaction), spellings(plate)
        wall_clock = self.wall_clock(now)
        revision, enrolled = self._enrolled
        if revision != current:
            enrolled = examples.enrolled_classes(transaction)
            self._enrolled = current, enrolled
        if not plates:
            return PolicyContext(wall_clock, {}, enrolled)
        registry = self.governing_entries(transaction, plates, now)
        groups = all_settings(transaction, Group) if any(entry.group for entry in registry.values()) else {}
        on_site = plates_on_site(transaction, plates)
        return PolicyContext(
            wall_clock,
            registry,
            enrolled,
            groups={name_key(name): each for name, each in groups.items()},
            on_site=on_site,
        )
