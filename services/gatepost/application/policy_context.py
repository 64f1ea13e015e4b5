"""Loads what the rules need to know about a plate."""

from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from gatepost.application.history import HistoryLoader
from gatepost.domain.analysis import PlateRead
from gatepost.domain.plate_keys import folded, match_key
from gatepost.domain.rules.context import PolicyContext, Registration
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.issued_permits import limited_permits
from gatepost.domain.rules.plate import (
    MAY_BE_REGISTERED,
    density,
    depends_on_density,
    neighbours,
    probabilities,
    telling_part,
)
from gatepost.domain.rules.site import Group, groups_by_key
from gatepost.domain.rules.validity import governing_by_plate
from gatepost.platform.settings import Settings
from gatepost.storage import examples
from gatepost.storage.database import Transaction
from gatepost.storage.decisions import corrections_of
from gatepost.storage.issued_permits import on_site_by_permit
from gatepost.storage.presence import plates_on_site
from gatepost.storage.registration_cache import RegistrationCache
from gatepost.storage.registrations import (
    count_registrations,
    find_registrations,
    is_part_of_a_blocked_plate,
    passes_and_blocks,
    registry_revision,
)
from gatepost.storage.site_settings import all_settings

CORRECTIONS_COUNT_FOR = timedelta(days=90)
"""How long a guard's correction keeps the same read from being denied as unknown. Chosen by judgement."""


class PolicyContextLoader:
    """Builds a `PolicyContext`, with registrations cached in Redis and the enrolled classes cached in memory."""

    def __init__(self, settings: Settings) -> None:
        self.zone = settings.time_zone
        self.cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self.histories = HistoryLoader()
        self._enrolled: tuple[UUID | None, EnrolledClasses] = None, EnrolledClasses()
        self._registry_size: tuple[UUID | None, int] = None, 0

    def wall_clock(self, now: datetime) -> datetime:
        """Returns the time on the site's clock, without a zone."""
        return now.astimezone(self.zone).replace(tzinfo=None)

    def governing_entries(
        self, transaction: Transaction, keys: list[str], now: datetime, entering: str | None = None
    ) -> dict[str, Registration]:
        """Returns the registration, visitor pass or block of each vehicle with one of these match keys, by plate."""
        load = partial(find_registrations, transaction, keys)
        registered = self.cache.find(registry_revision(transaction), keys, load) if self.cache else load()
        return governing_by_plate(registered, passes_and_blocks(transaction, keys, entering), self.wall_clock(now))

    def _density(self, transaction: Transaction, fits: dict[str, float]) -> float:
        """Returns the registry's density around the likeliest plate. Most reads are too clear for it to matter."""
        best = max(fits, key=fits.__getitem__, default=None)
        if best is None or not depends_on_density(fits[best]):
            return 0
        current, (revision, size) = registry_revision(transaction), self._registry_size
        if revision != current:
            size = count_registrations(transaction)
            self._registry_size = current, size
        return density(size, folded(best), count_registrations(transaction, neighbours(folded(best))))

    def _corrected_to(self, transaction: Transaction, plate: PlateRead, now: datetime) -> Registration | None:
        """Returns the registration to which a guard last corrected this read. A blocked one earns no review."""
        for corrected in corrections_of(transaction, folded(plate.text), now - CORRECTIONS_COUNT_FOR):
            entries = self.governing_entries(transaction, [match_key(corrected)], now)
            entry = entries.get(corrected) or next(iter(entries.values()), None)
            if entry and not entry.blocked:
                return entry
        return None

    def load(
        self, transaction: Transaction, plate: PlateRead | None, now: datetime, entering: str | None = None
    ) -> PolicyContext:
        """Returns the context for every plate that this read might be, at the gate that it is `entering`."""
        current, keys = examples.heads_revision(transaction), sorted(plate.candidates if plate else ())
        wall_clock = self.wall_clock(now)
        revision, enrolled = self._enrolled
        if revision != current:
            enrolled = examples.enrolled_classes(transaction)
            self._enrolled = current, enrolled
        if plate is None:
            return PolicyContext(wall_clock, {}, enrolled)
        registry = self.governing_entries(transaction, keys, now, entering)
        groups = all_settings(transaction, Group) if any(entry.group for entry in registry.values()) else {}
        on_site = plates_on_site(transaction, keys)
        limited = limited_permits(registry.values())
        fits, part = probabilities(plate, registry), telling_part(plate)
        may_be_unknown = plate.is_sure and sum(fits.values()) < MAY_BE_REGISTERED
        return PolicyContext(
            wall_clock,
            registry,
            enrolled,
            groups=groups_by_key(groups),
            on_site=on_site,
            on_site_by_permit=on_site_by_permit(transaction, limited) if limited else {},
            corrected_to=self._corrected_to(transaction, plate, now) if may_be_unknown else None,
            part_of_blocked=part is not None and is_part_of_a_blocked_plate(transaction, part),
            density=self._density(transaction, fits),
        )
