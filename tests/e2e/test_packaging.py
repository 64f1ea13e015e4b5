"""Gatepost as a newcomer installs it: in a fresh environment outside the checkout, without torch."""

import json
import os
import subprocess
import sys

import pytest
from support.servers import ROOT, program

from gatepost.inference.repository import SHIPPED, Repository
from gatepost.inference.runtime import WITH_HEADS, Model


def run(*command, cwd=ROOT, env=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, env=os.environ | (env or {}))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    run(sys.executable, "-m", "venv", folder)
    return folder


@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_demo_and_check_work_once_installed(environment, source, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path)
        (package,) = tmp_path.glob("*.whl")
    else:
        program("git")
        package = f"git+{ROOT.as_uri()}" if (ROOT / ".git").exists() else pytest.skip("this is not a git checkout")
    pip, command = environment / "bin/pip", environment / "bin/gatepost"
    run(pip, "uninstall", "--yes", "gatepost")
    run(pip, "install", "--no-compile", package)
    assert "torch" not in run(pip, "freeze")

    # The demo must leave a real site's database alone.
    elsewhere = {"GATEPOST_DATABASE_URL": f"sqlite:///{tmp_path}/real.db"}
    table = run(command, "demo", "--save", "cars", cwd=tmp_path, env=elsewhere).splitlines()[1:6]
    outcomes = [next(word for word in line.split() if word in {"allow", "review", "deny"}) for line in table]
    assert outcomes == ["allow", "review", "review", "deny", "deny"] and not (tmp_path / "real.db").exists()
    verdict = json.loads(run(command, "check", "--json", "cars/resident.jpg", "--data", "site", cwd=tmp_path))
    assert (verdict["plate"]["text"], verdict["reasons"]) == ("KX21MRT", ["plate_unknown"])


def test_the_generated_grpc_code_is_current(tmp_path):
    outputs = [f"--{kind}_out={tmp_path}" for kind in ("python", "pyi", "grpc_python")]
    run(sys.executable, "-m", "grpc_tools.protoc", "-Iproto", *outputs, "gatepost/decision/rpc/decision.proto")
    generated = list(tmp_path.rglob("*.py*"))
    assert len(generated) == 3
    for path in generated:
        assert path.read_text() == (ROOT / "services" / path.relative_to(tmp_path)).read_text(), "run `make proto`"


def test_a_network_with_heads_gets_a_new_version_number_whenever_it_changes(tmp_path):
    """Gateways tell Triton's versions of these apart by number. Never change a line here: add one."""
    numbered = {
        ("sticker_verifier", "1"): "74b0beb665735cd5",
        ("mmr_classifier", "1"): "a43203d3b8841094",
        ("plate_reader", "2"): "79917a751a4f9fa7",
    }
    repository = Repository(tmp_path, SHIPPED, tmp_path)
    for model in (*WITH_HEADS, Model.PLATE_READER):
        assert numbered[model, repository.graph(model).parent.name] == repository.fingerprint(model)


def test_the_shipped_weights_stay_within_60_mb():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 60_000_000
