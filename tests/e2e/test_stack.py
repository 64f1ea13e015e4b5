"""The gateway and the decision service apart, with real Triton, Redis and PostgreSQL behind them."""

import csv
import json
import re
import shutil
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest
import redis
from support.clients import Client, as_replied, new_key
from support.databases import new_database
from support.servers import certificates, free_port, gatepost, gatepost_server, triton_server, wait_until

from gatepost.demo.site import DESIGN
from gatepost.inference.repository import SHIPPED


@pytest.fixture(scope="module")
def triton(taught_site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    gatepost("models", "export", folder, data=taught_site)
    with triton_server(folder) as server:
        yield server


@pytest.fixture(scope="module")
def stack(triton, postgres, cache, site_files, tmp_path_factory):
    data, grpc_port, (art, photos, registry) = tmp_path_factory.mktemp("stack"), free_port(), site_files
    both = {"GATEPOST_SERVICE_TOKEN": "a shared secret", "GATEPOST_TRITON_URL": triton.url}
    site = both | {"GATEPOST_DATABASE_URL": new_database(postgres), "GATEPOST_REDIS_URL": cache.url}
    link = both | {"GATEPOST_DECISION_URL": f"127.0.0.1:{grpc_port}"}
    with ExitStack() as running:
        decision = running.enter_context(gatepost_server("decision", "--grpc-port", grpc_port, data=data, env=site))
        gateway = running.enter_context(gatepost_server("gateway", data=tmp_path_factory.mktemp("gateway"), env=link))
        # Taught while it runs.
        for command in (["permit", "add", DESIGN, art], ["train", "mmr", photos], ["registry", "import", registry]):
            gatepost(*command, data=data, env=site)
        yield SimpleNamespace(
            manage=lambda *command: gatepost(*command, data=data, env=site),
            link=link,
            decision=decision,
            camera=running.enter_context(Client(gateway.url, new_key("gate", "camera", data, site))),
            guard=running.enter_context(Client(decision.url, new_key("gatehouse", "guard", data, site))),
        )


def close_to(value):
    """Scores may differ in their last digit between two builds of ONNX Runtime."""
    if isinstance(value, dict):
        return {key: close_to(each) for key, each in value.items()}
    if isinstance(value, list):
        return [close_to(each) for each in value]
    return pytest.approx(value, abs=0.005) if isinstance(value, float) else value


def assert_same_verdicts(pictures, site, triton):
    local, remote = (
        [json.loads(line) for line in gatepost("check", "--json", *pictures, data=site, env=env).stdout.splitlines()]
        for env in ({}, {"GATEPOST_TRITON_URL": triton.url})
    )
    assert remote == close_to(local)
    return local


def test_triton_and_in_process_give_the_same_verdicts(triton, taught_site, frames):
    verdicts = assert_same_verdicts(frames.values(), taught_site, triton)
    assert {verdict["outcome"] for verdict in verdicts} == {"allow", "review", "deny", "none"}


def test_triton_and_in_process_agree_on_real_photos(triton, taught_site, shared):
    photos = sorted((shared / "data/acceptance/site/frames").iterdir())[:15]
    assert all(verdict["vehicle"] for verdict in assert_same_verdicts(photos, taught_site, triton))


def test_the_services_apart_answer_as_the_embedded_one_does(stack, site, frames):
    # A site of its own, since one that has had traffic compares with that.
    with gatepost_server("serve", data=site) as server, Client(server.url, new_key("gate", "camera", site)) as camera:
        answers = [[each.send_frame(path) for each in (stack.camera, camera)] for path in frames.values()]
    for apart, embedded in answers:
        assert apart == close_to(embedded | {name: apart[name] for name in ("id", "time", "models")})
        assert (apart["id"] is None) == (embedded["id"] is None)
    first = stack.guard.decisions(limit=3)
    assert len(first["items"] + stack.guard.decisions(cursor=first["next"])["items"]) == 5


def test_nothing_is_answered_without_the_decision_service(stack, frames):
    with stack.decision.stopped():
        response = stack.camera.post(stack.camera.route, content=frames["A resident"].read_bytes())
        assert (response.status_code, response.headers["retry-after"]) == (503, "1")
    wait_until(lambda: stack.camera.get("/readyz").is_success)
    assert stack.camera.send_frame(frames["A resident"])["outcome"] == "allow"


def test_with_tls_each_service_takes_only_its_own_authoritys_certificates(site, frames, tmp_path):
    tls, grpc_port = certificates(tmp_path / "tls"), free_port()
    gatepost("models", "export", tmp_path / "models", data=site)
    files = {"root-cert": "ca.crt", "server-cert": "tls.crt", "server-key": "tls.key"}
    options = ["--grpc-use-ssl-mutual=true", *(f"--grpc-{option}={tls / name}" for option, name in files.items())]
    with triton_server(tmp_path / "models", *options) as triton:
        env = {"GATEPOST_SERVICE_TOKEN": "secret", "GATEPOST_TRITON_URL": triton.url, "GATEPOST_TLS_DIR": str(tls)}
        link = env | {"GATEPOST_DECISION_URL": f"127.0.0.1:{grpc_port}"}
        with (
            gatepost_server("decision", "--grpc-port", grpc_port, data=site, env=env),
            gatepost_server("gateway", data=tmp_path / "gateway", env=link) as gateway,
            Client(gateway.url, new_key("gate", "camera", site)) as camera,
        ):
            assert camera.send_frame(frames["A resident"])["outcome"] == "allow"
            stranger = certificates(tmp_path / "stranger")
            shutil.copy(tls / "ca.crt", stranger)
            for folder in (str(stranger), ""):
                said = gatepost(
                    "doctor", data=tmp_path / "gateway", env=link | {"GATEPOST_TLS_DIR": folder}, check=False
                )
                assert re.findall(r"^problem +(models|decision)", said.stdout, re.MULTILINE) == ["models", "decision"]


def test_a_triton_with_another_releases_network_is_not_used_with_the_sites_head(triton, site, frames):
    shutil.copytree(SHIPPED / "sticker_verifier/1", site / "models/sticker_verifier/2")
    said = gatepost("check", "--json", frames["A resident"], data=site, env={"GATEPOST_TRITON_URL": triton.url})
    assert json.loads(said.stdout)["reasons"] == ["model_unavailable"]


def test_digest_works_through_a_separate_gateway(stack):
    auth = httpx.DigestAuth("dahua", stack.manage("keys", "digest", "dahua").stdout.strip())
    assert httpx.post(stack.camera.base_url.join("/NotificationInfo/KeepAlive"), auth=auth).json() == {"Result": True}


def test_a_gateway_with_the_wrong_service_token_is_refused(stack, tmp_path):
    env = stack.link | {"GATEPOST_SERVICE_TOKEN": "another"}
    with gatepost_server("gateway", data=tmp_path, env=env, probe="healthz") as gateway:
        assert httpx.post(gateway.url + stack.camera.route, headers=stack.camera.headers).status_code == 503


def test_a_real_photo_is_allowed_and_can_be_queried(stack, cache, shared):
    site = shared / "data/acceptance/site"
    for artwork in (site / "permits").iterdir():
        stack.manage("permit", "add", artwork.stem, artwork)
    stack.manage("train", "mmr", site / "make_model")
    stack.manage("registry", "import", site / "registry.csv")
    arrival = next(
        row for row in csv.DictReader((site / "expected.csv").read_text().splitlines()) if row["case"] == "valid"
    )
    decision = stack.camera.send_frame(site / "frames" / arrival["file"])
    assert (decision["outcome"], set(decision["checks"].values())) == ("allow", {"passed"})
    (stored,) = stack.guard.decisions(plate=arrival["plate"])["items"]
    assert as_replied(stored) == decision and stored["holder"] == "Unit 1"
    assert redis.from_url(cache.url).keys(f"*{arrival['plate']}*")
