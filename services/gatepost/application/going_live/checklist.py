"""The use case that says whether each gate is ready to go live, from the site's present state."""

from collections.abc import Iterator
from urllib.parse import quote

from gatepost.application import accounts
from gatepost.application.going_live.period import night_in_words, place_of
from gatepost.application.going_live.report import gate_report
from gatepost.application.operations.doctor import unusable_names
from gatepost.application.reports import CameraHealth, camera_health
from gatepost.application.retention import has_room_for_pictures
from gatepost.application.site import Site
from gatepost.application.site_settings import list_settings
from gatepost.domain.access import Role
from gatepost.domain.going_live.checklist import Checklist, GateChecklist, State, Step
from gatepost.domain.going_live.criteria import evidence_steps
from gatepost.domain.rules.site import Camera, Gate
from gatepost.storage.barrier_tests import has_opened
from gatepost.storage.examples import enrolled_classes
from gatepost.storage.registrations import count_by, count_registrations


def checklist(site: Site, days: int, gate: str | None = None) -> Checklist:
    """Returns the site's steps, and those of one gate or of each. Traffic counts from the last days."""
    reports, gates = gate_report(site, days, gate).gates, list_settings(site, Gate)
    of_site = [_clock(site), *_registry(site), _staff(site), *_pictures(site), _any_gate(gates)]
    cameras, health, lists = list_settings(site, Camera), camera_health(site), []
    for report in (each for each in reports if each.gate in gates):
        own = {
            each.camera: each for each in health if each.camera in cameras and cameras[each.camera].gate == report.gate
        }
        rules = gates[report.gate]
        only_lets_out = bool(own) and rules.free_exit and all(cameras[name].direction == "exit" for name in own)
        steps = [
            *_cameras(site, rules, own, cameras),
            *([] if only_lets_out else evidence_steps(report, days)),
            _barrier(site, report.gate, rules),
        ]
        missing = [each.title for each in (*of_site, *steps) if each.state is State.MISSING]
        live = rules.barrier is not None and not rules.shadow
        lists.append(
            GateChecklist(
                gate=report.gate,
                shadow=rules.shadow,
                live=live,
                steps=[*_shadow(rules, missing), *steps],
                missing=missing,
            )
        )
    return Checklist(days=days, site=of_site, gates=lists)


def _step(key: str, title: str, page: str | None, done: str, missing: str = "", advice: str = "") -> Step:
    """Makes a step that says what is missing or, if nothing is, what is advised or, if nothing is, what is done."""
    state = State.MISSING if missing else State.ADVICE if advice else State.DONE
    return Step(id=key, title=title, state=state, finding=missing or advice or done, page=page)


def _clock(site: Site) -> Step:
    zone = site.settings.time_zone
    said = f"The site's clock says {site.clock().astimezone(zone):%H:%M}, in {zone}."
    advice = "" if place_of(site) else f"{said} If that is wrong, set GATEPOST_TIME_ZONE. Set GATEPOST_LOCATION too."
    return _step("clock", "Set the time zone", None, f"{said} {night_in_words(site)}", advice=advice)


def _registry(site: Site) -> Iterator[Step]:
    with site.transaction() as transaction:
        count, with_permit = count_registrations(transaction), sum(count_by(transaction, "permit").values())
        with_make, taught = sum(count_by(transaction, "make").values()), enrolled_classes(transaction)
    empty = "" if count else "Nobody is registered, so every plate is denied."
    yield _step("registry", "Register the vehicles", "/import", f"Registrations: {count:,}.", empty)
    designs, groups = map(" ".join, unusable_names(site))
    none = (
        ""
        if with_permit
        else "No registration names a permit. A permit is what tells a copied plate from the real one."
    )
    yield _step("permits", "Teach the permits", "/permits", "Every design that is named is taught.", designs, none)
    if groups:
        yield _step("groups", "Set up the groups", "/gates", "", groups)
    if with_make:
        untaught = (
            ""
            if taught.samples
            else "None is known yet. Gatepost learns them from a live gate, or from `gatepost train mmr`."
        )
        yield _step("makes", "Teach makes and models", None, f"Models known: {len(taught.samples):,}.", advice=untaught)


def _staff(site: Site) -> Step:
    roles = {each.role for each in accounts.list_users(site)}
    nobody = "" if roles & {Role.GUARD, Role.ADMIN} else "Nobody can sign in to answer a vehicle that is held."
    no_guard = "" if Role.GUARD in roles else "Only admins can answer a vehicle that is held."
    return _step("staff", "Add the guards", "/accounts", "A guard can answer a vehicle that is held.", nobody, no_guard)


def _pictures(site: Site) -> Iterator[Step]:
    if not has_room_for_pictures(site):
        advice = "None is being kept, so no sample can be drawn. Check the disk and GATEPOST_PICTURE_DAYS."
        yield _step("pictures", "Keep pictures", None, "", advice=advice)


def _any_gate(gates: dict[str, Gate]) -> Step:
    return _step("gates", "Add a gate", "/gates", f"Gates: {len(gates)}.", "" if gates else "There is none yet.")


def _shadow(gate: Gate, missing: list[str]) -> Iterator[Step]:
    """Shadow mode matters only until the gate is ready."""
    if missing:
        risk = (
            "It opens its barrier although it is not ready."
            if gate.barrier
            else "Do so before you connect the barrier."
        )
        done = "It decides and records, but opens nothing."
        yield _step("shadow", "Turn shadow mode on", "/gates", done, advice="" if gate.shadow else risk)


def _cameras(site: Site, gate: Gate, own: dict[str, CameraHealth], cameras: dict[str, Camera]) -> Iterator[Step]:
    if not own:
        yield _step("camera", "Add a camera", "/cameras", "", "No camera watches this gate.")
    with_key = {key.name for key in accounts.list_keys(site) if key.role is Role.CAMERA}
    for name, health in own.items():
        faults = {
            "never_seen": "It has sent nothing yet.",
            "stale": "It has gone silent.",
            "frozen": "Its picture is frozen.",
        }
        missing = faults.get(health.status, "") if name in with_key else "It has no key, so its frames are refused."
        sees_permits = gate.evidence != "plate" and cameras[name].direction == "entry"
        advice = (health.notice or "") if sees_permits else ""
        yield _step(
            "camera",
            f"Connect the camera {name}",
            f"/cameras/{quote(name, safe='')}",
            "It is sending frames.",
            missing,
            advice,
        )


def _barrier(site: Site, name: str, gate: Gate) -> Step:
    with site.transaction() as transaction:
        untested = "" if has_opened(transaction, name) else "It has not opened since it was set up. Test it."
    missing = untested if gate.barrier else "The gate has no barrier, so it can open nothing."
    return _step("barrier", "Connect and test the barrier", "/gates", "Its relay took the last pulse.", missing)
