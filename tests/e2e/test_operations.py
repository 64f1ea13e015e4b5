"""Backups, stored formats and the doctor."""

import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import MetaData, create_engine, select
from support.clients import Client, new_key
from support.databases import new_database
from support.deployments import Deployment, answers_from_now, load
from support.servers import ROOT, free_port, gatepost, gatepost_server

from gatepost.inference.repository import SHIPPED
from gatepost.storage.database import migrations


def test_a_backup_of_a_running_site_restores_whole(site, frames, tmp_path):
    (version := site / "models/sticker_detector/2").mkdir(parents=True)
    (version / "model.onnx").write_bytes((SHIPPED / "sticker_detector/1/model.onnx").read_bytes())
    backup, key = tmp_path / "backup.zip", new_key("manager", "admin", site)
    with gatepost_server("serve", data=site) as server:
        camera = Deployment([server.url], [server.url], key).camera()
        with load((camera, [frames["A resident"], frames["A stranger"]])) as sent:
            answered = {each.answer["id"] for each in answers_from_now(sent, 4)}
            gatepost("backup", backup, data=site)
        assert {each.status for each in sent} == {200} and backup.stat().st_mode & 0o077 == 0
        assert "Stop the server" in gatepost("restore", backup, data=site, check=False).stderr
    assert "exists" in gatepost("backup", backup, data=site, check=False).stderr
    gatepost("restore", backup, data=tmp_path / "new")
    with gatepost_server("serve", data=tmp_path / "new") as server, Client(server.url, key) as admin:
        assert answered <= {each["id"] for each in admin.decisions(limit=200)["items"]}
        with Client(server.url, camera.key, camera.name) as again:
            decision = again.send_frame(frames["A resident"])
    assert (decision["outcome"], decision["models"]["sticker_detector"]) == ("allow", "2")


def test_a_restore_keeps_what_it_replaces_and_a_damaged_backup_changes_nothing(site, tmp_path):
    backup, other = tmp_path / "backup.zip", tmp_path / "other"
    gatepost("backup", backup, data=site)
    new_key("only-here", "guard", other)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-200])
    with zipfile.ZipFile(tmp_path / "foreign.zip", "w") as archive:
        archive.writestr("gatepost.db", "no database")
    for name in ("cut.zip", "foreign.zip"):
        assert "Nothing was changed" in gatepost("restore", tmp_path / name, data=other, check=False).stderr
    gatepost("restore", backup, data=other)
    (aside,) = other.glob("before-restore-*")
    assert ["only-here" in gatepost("keys", "list", data=each).stdout for each in (other, aside)] == [False, True]


def contents(engine):
    (tables := MetaData()).reflect(engine)
    with engine.connect() as connection:
        return {
            table.name: [row._asdict() for row in connection.execute(select(table))] for table in tables.sorted_tables
        }


def in_postgres(url, revision, rows):
    with (engine := create_engine(url.replace("postgresql:", "postgresql+psycopg:"))).begin() as connection:
        (config := migrations()).attributes["connection"] = connection
        command.upgrade(config, revision)
        (tables := MetaData()).reflect(connection)
        connection.execute(tables.tables["site"].delete())
        for name in (name for name in rows if rows[name] and name != "alembic_version"):
            serial = {"id"} if name == "audit" else set()
            connection.execute(
                tables.tables[name].insert(), [{key: row[key] for key in row.keys() - serial} for row in rows[name]]
            )
    return engine


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
@pytest.mark.parametrize("stored", sorted((ROOT / "tests/formats").glob("*.sql")), ids=lambda path: path.stem)
def test_a_site_in_each_stored_format_opens_whole(stored, database, postgres, frames, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gatepost.db")) as connection:
        connection.executescript(stored.read_text())
    engine, env = create_engine(f"sqlite:///{tmp_path}/gatepost.db"), {}
    if database == "postgresql":
        env = {"GATEPOST_DATABASE_URL": new_database(postgres)}
        engine = in_postgres(env["GATEPOST_DATABASE_URL"], stored.stem, contents(engine))
    before = contents(engine)
    gatepost("migrate", data=tmp_path, env=env)
    after = contents(engine)
    after["passage"] = [row | {"state": json.loads(row["state"])} for row in after["passage"]]
    for table in before.keys() - {"alembic_version"}:
        assert [
            {column: new[column] for column in old} for old, new in zip(before[table], after[table], strict=True)
        ] == before[table]
    # Its head is of an older network, and is learned again from the artwork that it kept.
    with (
        gatepost_server("serve", data=tmp_path, env=env) as server,
        Client(server.url, new_key("gate", "camera", tmp_path, env)) as camera,
    ):
        assert camera.send_frame(frames["A resident"])["permit"]["design"] == "resident"


def test_the_doctor_passes_a_sound_site_and_names_each_fault(site, tmp_path):
    assert "All six answer" in gatepost("doctor", data=site).stdout
    (tmp_path / "more.csv").write_text("plate,permit\nAB12,visitor\n")
    gatepost("registry", "import", tmp_path / "more.csv", data=site)
    nowhere = f"127.0.0.1:{free_port()}"
    env = {
        "GATEPOST_TRITON_URL": nowhere,
        "GATEPOST_REDIS_URL": f"redis://:hunter2@{nowhere}",
        "GATEPOST_TIMEZONE": "UTC",
    }
    done = gatepost("doctor", data=site, env=env, check=False)
    for said in ("No answer in Triton", "GATEPOST_REDIS_URL", "GATEPOST_TIMEZONE is no setting", "name 'visitor'"):
        assert said in done.stdout
    database = gatepost(
        "doctor", data=site, env={"GATEPOST_DATABASE_URL": f"postgresql://u:hunter2@{nowhere}/x"}, check=False
    )
    assert "The database cannot be reached" in database.stdout and done.returncode == database.returncode == 1
    assert "hunter2" not in done.stdout + done.stderr + database.stdout + database.stderr
