"""Gates, cameras, groups and webhooks in the database."""

import json
import re
from typing import Any, TypeVar
from uuid import uuid4

from pydantic import ValidationError
from sqlalchemy import bindparam, delete, update
from sqlmodel import Session, col, select

from gatepost.domain.access import NAME, Role
from gatepost.domain.names import name_key
from gatepost.domain.rules.site import KINDS, Camera, Gate, Group, Lookalikes, Setting, Webhook
from gatepost.platform.errors import Conflict, NotFound, UserError
from gatepost.storage.audit import audit
from gatepost.storage.prepared import run
from gatepost.storage.tables import (
    CameraRow,
    DeliveryRow,
    HoldRow,
    KeyRow,
    PassageRow,
    SettingRow,
    SiteRow,
    SnapshotRow,
)

S = TypeVar("S", bound=Setting)
MAY_HOLD_SECRETS = {"barrier", "url", "secret"}
_KIND_OF = {model: kind for kind, model in KINDS.items()}
_ALL = select(SettingRow.name, SettingRow.data).where(SettingRow.kind == bindparam("kind")).order_by("name")
_ONE = _ALL.where(SettingRow.name == bindparam("name"))


def find_setting(session: Session, model: type[S], name: str) -> S | None:
    row = run(session, _ONE, kind=_KIND_OF[model], name=name).first()
    return model.model_validate(row.data) if row else None


def get_setting(session: Session, model: type[S], name: str) -> S:
    if (setting := find_setting(session, model, name)) is None:
        raise NotFound(f"There is no {model.__name__.lower()} named {name!r}.")
    return setting


def all_settings(session: Session, model: type[S]) -> dict[str, S]:
    rows = run(session, _ALL, kind=_KIND_OF[model])
    return {row.name: model.model_validate(row.data) for row in rows}


def _outdate_enrolled_classes(session: Session, model: type[Setting]) -> None:
    if model is Lookalikes:
        session.exec(update(SiteRow).values(heads_revision=uuid4()))


def _merged(old: Any, changes: Any) -> Any:
    if isinstance(old, dict) and isinstance(changes, dict):
        return old | {name: _merged(old.get(name), value) for name, value in changes.items()}
    return changes


def change_setting(session: Session, model: type[S], name: str, changes: dict[str, Any], by: str) -> S:
    """Creates it if need be. Fields that `changes` leaves out stay as they are."""
    if not re.fullmatch(NAME, name):
        raise UserError(f"A {model.__name__.lower()}'s name goes in its URL: use letters, digits, '.', '_' and '-'.")
    if model is Group and any(
        other != name and name_key(other) == name_key(name) for other in all_settings(session, Group)
    ):
        raise Conflict(f"A group with another spelling of {name!r} exists.")
    row = session.get(SettingRow, (_KIND_OF[model], name), with_for_update=True)
    if row is None:
        row = SettingRow(kind=_KIND_OF[model], name=name, data={"gate": name} if model is Camera else {})
    try:
        setting = model.model_validate(_merged(row.data, changes))
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or name}: {each['msg']}" for each in error.errors())
        raise UserError("; ".join(problems)) from None
    if isinstance(setting, Camera):
        if setting.gate == name and not find_setting(session, Gate, name):
            change_setting(session, Gate, name, {}, by)
        get_setting(session, Gate, setting.gate)
        session.add(session.get(CameraRow, name) or CameraRow(name=name))
    for gate in setting.gates or () if isinstance(setting, Group) else ():
        get_setting(session, Gate, gate)
    row.data = setting.model_dump(mode="json")
    detail = {field: "(changed)" if field in MAY_HOLD_SECRETS else row.data[field] for field in changes}
    audit(session, by, f"{model.__name__.lower()}.set", name, json.dumps(detail))
    session.add(row)
    _outdate_enrolled_classes(session, model)
    return setting


def ensure_camera(session: Session, name: str, by: str) -> None:
    """A new camera gets a gate of the same name."""
    if find_setting(session, Camera, name) is None:
        change_setting(session, Camera, name, {}, by)


def remove_setting(session: Session, model: type[Setting], name: str, by: str) -> None:
    get_setting(session, model, name)
    audit(session, by, f"{model.__name__.lower()}.removed", name)
    if model is Gate:
        if cameras := [each for each, camera in all_settings(session, Camera).items() if camera.gate == name]:
            raise Conflict(f"Move or remove this gate's cameras first: {', '.join(cameras)}.")
        session.exec(delete(HoldRow).where(col(HoldRow.gate) == name))
    if model is Camera:
        session.exec(delete(KeyRow).where(col(KeyRow.name) == name, col(KeyRow.role) == Role.CAMERA))
        session.exec(delete(PassageRow).where(col(PassageRow.camera) == name))
        session.exec(delete(SnapshotRow).where(col(SnapshotRow.camera) == name))
        session.exec(delete(CameraRow).where(col(CameraRow.name) == name))
    if model is Webhook:
        session.exec(delete(DeliveryRow).where(col(DeliveryRow.webhook) == name))
    _outdate_enrolled_classes(session, model)
    session.delete(session.get_one(SettingRow, (_KIND_OF[model], name)))


def shown(setting: Setting) -> dict[str, Any]:
    """A barrier's password can be set but not read back."""
    return setting.model_dump(mode="json", exclude={"barrier": {"password"}})
