"""Names what is wrong with a set-up. It opens no barrier and records no decision."""

import os
import shutil
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

import numpy as np
from redis import Redis, RedisError
from sqlmodel import Session, col, func, select

from gatepost.application.camera_health import camera_health
from gatepost.auth import keys
from gatepost.bootstrap.wiring import open_runtime
from gatepost.domain.access import Role
from gatepost.domain.names import name_key
from gatepost.domain.rules.site import Gate, Group
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model
from gatepost.platform.errors import Unavailable, UserError
from gatepost.platform.settings import PREFIX, Settings
from gatepost.storage import examples
from gatepost.storage.database import Database
from gatepost.storage.retention import DISK_RESERVE_BYTES
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import RegistrationRow, UserRow
from gatepost.vision.views import VIEWS

Level = Literal["ok", "warning", "problem"]
READ_BY_COMMANDS = {"CAMERA_KEY", "CAMERA_SOURCE"}


@dataclass(frozen=True)
class Finding:
    level: Level
    subject: str
    text: str


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    for finding in _environment(settings):
        yield finding
    yield await _models(settings)
    if settings.redis_url:
        yield _redis(settings.redis_url.get_secret_value())
    if settings.decision_url:
        yield await _decision_service(settings, settings.decision_url)
    if settings.database_url or not settings.decision_url:  # A gateway has no database.
        try:
            with Database(settings).transaction() as session:
                findings = [
                    Finding("ok", "database", "Opens, and is up to date."),
                    *_registry(session),
                    *_gates(session),
                ]
        except (Unavailable, UserError) as error:
            findings = [
                Finding("problem", "database", f"{error} Check {PREFIX}DATABASE_URL, or the site folder's disk.")
            ]
        for finding in findings:
            yield finding


def _environment(settings: Settings) -> Iterator[Finding]:
    known = {name.upper() for name in Settings.model_fields} | READ_BY_COMMANDS
    for name in sorted(os.environ):
        if name.startswith(PREFIX) and name.removeprefix(PREFIX) not in known:
            yield Finding("warning", "settings", f"{name} is no setting of Gatepost's. Is it misspelt?")
    free = shutil.disk_usage(settings.data).free
    if free < DISK_RESERVE_BYTES:
        yield Finding("problem", "disk", f"Only {free // 10**6} MB is free in {settings.data}, so no picture is kept.")
    yield Finding("ok", "clock", f"It is {datetime.now(settings.time_zone):%F %R} in {settings.time_zone}.")


async def _models(settings: Settings) -> Finding:
    where = f"Triton at {settings.triton_url}" if settings.triton_url else "this process"
    silent = []
    try:
        async with open_runtime(settings) as runtime:
            for model in Model:
                width, height = VIEWS[model].size
                try:
                    await runtime.run(
                        model, np.zeros((1, height, width, 1 if model is Model.PLATE_READER else 3), np.uint8)
                    )
                except Unavailable:
                    silent.append(model.value)
            stale = [
                name
                for name, version in runtime.versions.items()
                if int(version) < int(Repository.from_settings(settings).graph(Model(name)).parent.name)
            ]
    except (UserError, OSError) as error:
        return Finding("problem", "models", str(error))
    if silent:
        advice = f"Check {PREFIX}TRITON_URL and the service token, and that it serves a fresh `gatepost models export`."
        return Finding(
            "problem", "models", f"No answer in {where} from {', '.join(silent)}. " + advice * bool(settings.triton_url)
        )
    if stale:
        return Finding(
            "warning", "models", f"{where} lacks the site's newest {', '.join(stale)}. Export the models again."
        )
    return Finding("ok", "models", f"All six answer in {where}.")


def _redis(url: str) -> Finding:
    try:
        Redis.from_url(url, socket_timeout=2, socket_connect_timeout=2).ping()
    except (RedisError, ValueError) as error:
        return Finding(
            "problem", "redis", f"{type(error).__name__}: check {PREFIX}REDIS_URL. Deciding goes on without it."
        )
    return Finding("ok", "redis", "Answers.")


async def _decision_service(settings: Settings, address: str) -> Finding:
    from gatepost.decision.rpc.client import GrpcDecisionClient

    try:
        decisions = GrpcDecisionClient(address, settings.required_service_token(), settings.tls)
        await decisions.camera_context("", "")
    except (UserError, OSError) as error:
        return Finding("problem", "decision service", str(error))
    except Unavailable as error:
        return Finding("problem", "decision service", f"At {address}: {' '.join(error.__notes__)}")
    await decisions.close()
    return Finding("ok", "decision service", f"Answers at {address}.")


def _registry(session: Session) -> Iterator[Finding]:
    known, groups = examples.enrolled_classes(session), set(map(name_key, all_settings(session, Group)))
    if not session.exec(select(RegistrationRow.plate).limit(1)).first():
        yield Finding("warning", "registry", "It is empty, so every plate is denied. Run `gatepost registry import`.")
    for column, usable, fault in (
        (col(RegistrationRow.permit), known.designs - known.retired, "a permit design that is untaught or retired"),
        (col(RegistrationRow.group), groups, "a group that is not set up"),
    ):
        for name, count in session.exec(select(column, func.count()).group_by(column)):
            if name and name_key(name) not in usable:
                yield Finding(
                    "problem", "registry", f"{count} registrations name {name!r}, {fault}, and so go to review."
                )


def _gates(session: Session) -> Iterator[Finding]:
    with_key = {row.name for row in keys.all_keys(session) if row.role == Role.CAMERA}
    if not (cameras := camera_health(session, datetime.now(UTC))):
        yield Finding("warning", "cameras", "There is none. Run `gatepost keys create NAME --role camera`.")
    for each in cameras:
        subject = f"camera {each.camera}"
        if each.camera not in with_key:
            yield Finding("problem", subject, "It has no key, so its frames are refused.")
        if each.status != "ok":
            yield Finding(
                "warning" if each.status == "never_seen" else "problem",
                subject,
                f"It is {each.status.replace('_', ' ')}.",
            )
        if each.notice:
            yield Finding("warning", subject, each.notice)
    for name, gate in all_settings(session, Gate).items():
        if gate.shadow or not gate.barrier:
            yield Finding(
                "warning",
                f"gate {name}",
                f"It {'is in shadow mode' if gate.shadow else 'has no barrier'}, so it opens nothing.",
            )
    if not session.exec(select(UserRow.name).limit(1)).first():
        yield Finding("warning", "console", "Nobody can sign in. Run `gatepost users set NAME --role admin`.")
