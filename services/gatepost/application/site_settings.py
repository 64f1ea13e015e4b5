"""Use cases for the settings that staff edit: gates, cameras, groups, webhooks and lookalikes."""

from typing import Any, TypeVar

from pydantic import ValidationError

from gatepost.application.channels import service_of
from gatepost.application.site import Site
from gatepost.domain.changes import differences
from gatepost.domain.names import name_key
from gatepost.domain.naming import checked_name
from gatepost.domain.rules.site import Camera, Channel, Gate, Group, Setting
from gatepost.platform.errors import Conflict
from gatepost.platform.validation import invalid_fields
from gatepost.storage import site_settings as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Transaction

S = TypeVar("S", bound=Setting)


def list_settings(site: Site, model: type[S]) -> dict[str, S]:
    """Returns all settings of one kind, by name."""
    with site.transaction() as transaction:
        return store.all_settings(transaction, model)


def get_setting(site: Site, model: type[S], name: str) -> S:
    with site.transaction() as transaction:
        return store.get_setting(transaction, model, name)


def change_setting(site: Site, model: type[S], name: str, changes: dict[str, Any], by: str) -> S:
    """Creates or changes a setting. Fields that `changes` leaves out stay as they are."""
    with site.transaction() as transaction:
        return _change(transaction, model, checked_name(name), changes, by)


def remove_setting(site: Site, model: type[Setting], name: str, by: str) -> None:
    """Removes a setting. A camera's keys go with it, and a gate must have no cameras left."""
    with site.transaction() as transaction:
        store.get_setting(transaction, model, name)
        if model is Gate:
            cameras = store.all_settings(transaction, Camera)
            if own := [each for each, camera in cameras.items() if camera.gate == name]:
                raise Conflict(f"Move or remove this gate's cameras first: {', '.join(own)}.")
        audit(transaction, by, f"{model.__name__.lower()}.removed", name)
        store.delete_setting(transaction, model, name)


def ensure_camera(transaction: Transaction, name: str, by: str) -> str:
    """Creates a camera, with a gate of the same name, unless it exists. Returns its name as it is stored."""
    name = checked_name(name)
    if store.find_setting(transaction, Camera, name) is None:
        _change(transaction, Camera, name, {}, by)
    return name


def readable_fields(setting: Setting) -> dict[str, Any]:
    """Returns a setting as JSON for staff to read. A barrier's password and a channel's URL are not read back."""
    return setting.model_dump(
        mode="json", exclude={"url"} if isinstance(setting, Channel) else {"barrier": {"password"}}
    )


def _merged(old: Any, changes: Any) -> Any:
    if isinstance(old, dict) and isinstance(changes, dict):
        return old | {name: _merged(old.get(name), value) for name, value in changes.items()}
    return changes


def _check_name(transaction: Transaction, model: type[Setting], name: str) -> None:
    if model is Group and any(
        other != name and name_key(other) == name_key(name) for other in store.all_settings(transaction, Group)
    ):
        raise Conflict(f"A group with another spelling of {name!r} exists.")


def _change(transaction: Transaction, model: type[S], name: str, changes: dict[str, Any], by: str) -> S:
    _check_name(transaction, model, name)
    stored = store.lock_setting(transaction, model, name)
    old = stored or ({"gate": name} if model is Camera else {})
    try:
        setting = model.model_validate(_merged(old, changes))
    except ValidationError as error:
        raise invalid_fields(error.errors()) from None
    if isinstance(setting, Camera):
        if setting.gate == name and not store.find_setting(transaction, Gate, name):
            _change(transaction, Gate, name, {}, by)
        store.get_setting(transaction, Gate, setting.gate)
    if isinstance(setting, Channel):
        service_of(setting)
    if isinstance(setting, Group | Channel):
        for gate in setting.gates or ():
            store.get_setting(transaction, Gate, gate)
    changed = differences(None if stored is None else model.model_validate(stored), setting)
    if changed or stored is None:
        audit(transaction, by, f"{model.__name__.lower()}.set", name, changes=changed)
    store.save_setting(transaction, name, setting)
    return setting
