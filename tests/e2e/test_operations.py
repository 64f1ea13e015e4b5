"""Backups and the doctor."""

import zipfile

from support.clients import Client, new_key
from support.deployments import Deployment, answers_from_now, load
from support.servers import free_port, gatepost, gatepost_server

from gatepost.inference.repository import SHIPPED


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


def test_the_doctor_passes_a_sound_site_and_names_each_fault(site, tmp_path):
    assert "All answer" in gatepost("doctor", data=site).stdout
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
