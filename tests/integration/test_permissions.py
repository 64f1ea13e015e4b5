"""Who may call what. These tests walk the app's routes, so a new route is for admins alone until it is listed here."""

import re
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import numpy as np
import pytest
from bs4 import BeautifulSoup
from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from support.analyses import EMPTY, analysis
from support.browsers import PASSWORD, staff_server
from support.clients import Client
from support.gatehouse import Gatehouse
from support.looks import seen
from support.registries import sync, visit

from gatepost.application.accounts import set_user
from gatepost.application.alarms import raise_alarm
from gatepost.application.gates import hold_gate_open
from gatepost.application.keys import create_key
from gatepost.application.pictures import store_evidence
from gatepost.bootstrap.wiring import add_staff
from gatepost.domain.access import Permission, Role
from gatepost.domain.accounts import SCOPES
from gatepost.domain.alarms import AlarmKind, Fault
from gatepost.domain.messages import EvidenceImage
from gatepost.domain.rules.site import Camera, Gate
from gatepost.platform.settings import load_settings
from gatepost.vision.picture import encoded

OPEN = {"GET /sign-in", "POST /sign-in", "GET /sign-in/sso", "GET /sign-in/callback"}
FOR_PEOPLE = {"PUT /v1/account/password"}
FOR_ALL_STAFF = {"GET /my-account", "GET /v1/account", "GET /v1/openapi.json", *FOR_PEOPLE}
_ALLOWS = {
    "read_decisions": """
        GET /, GET /waiting, GET /review, GET /decisions, GET /decisions/*, GET /on-site,
        GET /v1/decisions, GET /v1/decisions.csv, GET /v1/decisions/*, GET /v1/decisions/*/picture,
        GET /v1/decisions/*/stickers/*, GET /v1/decisions/*/earlier-passages, GET /v1/decisions/*/mark,
        GET /v1/live, GET /v1/on-site, GET /v1/holds, GET /v1/camera-health""",
    "answer_decisions": """
        POST /v1/decisions/*/answer, PUT /v1/decisions/*/plate, PUT /v1/decisions/*/stickers/*,
        PUT /v1/decisions/*/same-vehicle, PUT /v1/decisions/*/permit, DELETE /v1/decisions/*/permit,
        DELETE /v1/on-site/*""",
    "mark_decisions": """
        GET /sample, GET /v1/sample, POST /v1/sample, PUT /v1/decisions/*/mark, DELETE /v1/decisions/*/mark""",
    "open_gates": "POST /v1/gates/*/open",
    "hold_gates": "GET /v1/holds, PUT /v1/holds/*, DELETE /v1/holds/*",
    "issue_passes": "GET /passes, GET /v1/passes, POST /v1/passes, DELETE /v1/passes/*",
    "read_registry": """
        GET /registrations, GET /registration, GET /holders, GET /holders/*, GET /passes,
        GET /v1/registrations, GET /v1/registrations/*, GET /v1/holders, GET /v1/holders/*,
        GET /v1/holders/*/permits, GET /v1/issued-permits/*, GET /v1/passes, GET /v1/block-list""",
    "change_registry": """
        GET /import, GET /import/*, GET /v1/registrations.csv, POST /v1/registrations, PATCH /v1/registrations/*,
        DELETE /v1/registrations/*, DELETE /v1/registrations/*/sources/*, PUT /v1/block-list/*, DELETE /v1/block-list/*,
        POST /v1/holders, PATCH /v1/holders/*, DELETE /v1/holders/*, POST /v1/holders/*/permits,
        PATCH /v1/issued-permits/*, DELETE /v1/issued-permits/*, POST /v1/imports, GET /v1/imports, GET /v1/imports/*,
        POST /v1/imports/*/undo, POST /v1/import-columns, GET /v1/import-sources""",
    "read_alarms": "GET /alarms, GET /alarms/banner, GET /v1/alarms, GET /v1/alarms/history, GET /v1/camera-health",
    "acknowledge_alarms": "POST /v1/alarms/*/acknowledge",
    "read_reports": """
        GET /charts, GET /report, GET /checklist, GET /v1/statistics, GET /v1/report, GET /v1/checklist""",
    "read_audit": "GET /audit, GET /v1/audit",
    "personal_data": """DELETE /v1/plates/*, GET /privacy, POST /v1/decisions/*/erase, GET /v1/plates/*/records,
        GET /v1/plates/*/export, POST /v1/plates/*/erase, GET /v1/holders/*/records, GET /v1/holders/*/export,
        POST /v1/holders/*/erase""",
}
ALLOWS = {scope: {each.strip() for each in routes.split(",")} for scope, routes in _ALLOWS.items()}
INCLUDES = {
    "answer_decisions": ["read_decisions"],
    "mark_decisions": ["read_decisions"],
    "change_registry": ["read_registry"],
    "acknowledge_alarms": ["read_alarms"],
}
READING = ["read_decisions", "read_registry", "read_alarms"]
GUARDING = [*READING, "answer_decisions", "mark_decisions", "open_gates", "hold_gates", "issue_passes"]
PEOPLE = {
    "viewer": (Role.VIEWER, None, [*READING, "read_reports"]),
    "guard": (Role.GUARD, None, [*GUARDING, "acknowledge_alarms"]),
    "limited viewer": (Role.VIEWER, frozenset({"gate"}), READING),
    "limited guard": (Role.GUARD, frozenset({"gate"}), [*GUARDING, "acknowledge_alarms"]),
}
OTHER = "zebra"
"""The name of the other gate, and part of its camera's."""


def allowed_by(scopes):
    held = [each for scope in scopes for each in (scope, *INCLUDES.get(scope, ()))]
    return FOR_ALL_STAFF.union(*(ALLOWS[each] for each in held))


def with_two_gates(gate):
    gate.set(Gate, OTHER, barrier={"kind": "http", "url": "http://relay.invalid"})
    gate.set(Camera, f"{OTHER}-in", gate=OTHER)
    return gate


def traffic_at(gate, camera, name, mark):
    """A shared regular, a regular of its own, a held vehicle and an alarm, with the gate held open."""
    decisions = []
    for frame in (seen(), analysis(f"{mark}11ONE"), seen(permits=()), analysis(f"{mark}22TWO")):
        gate.send(EMPTY, camera=camera)
        decisions.append(gate.send(frame, after=60, camera=camera))
        jpeg = encoded(np.zeros((750, 1000, 3), np.uint8), "JPEG")
        store_evidence(gate.site, EvidenceImage(decisions[-1].id, jpeg, camera))
    assert [each.outcome for each in decisions] == ["allow", "allow", "review", "deny"]
    hold_gate_open(gate.site, name, "", "a test")
    with gate.transaction() as transaction:
        raise_alarm(transaction, AlarmKind.BARRIER_FAILING, Fault(name, "It does not answer.", name), gate.now)
    return decisions


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    gate = with_two_gates(Gatehouse(load_settings(tmp_path_factory.mktemp("permissions"))))
    sync(
        gate,
        "plate,holder,permit,permit_serial",
        *(f"{each},Ana Ito,staff,S1" for each in ("AB0123", "AA11ONE", "ZZ11ONE")),
    )
    theirs, own = traffic_at(gate, f"{OTHER}-in", OTHER, "ZZ"), traffic_at(gate, "gate", "gate", "AA")
    add_staff(app := FastAPI(openapi_url=None), gate.site)
    routes = {
        f"{method} {re.sub('{.*?}', '*', route.path)}": route
        for route in iter_route_contexts(app.routes)
        for method in route.methods or ()
    }
    with ExitStack() as stack:
        url = stack.enter_context(staff_server(gate.site))

        def key(role, scopes=(), gates=None, name="gate"):
            secret = create_key(gate.site, name, role, "a test", frozenset(map(Permission, scopes)), gates)
            return stack.enter_context(Client(url, secret))

        def person(name, role, gates):
            set_user(gate.site, name, role, PASSWORD, "a test", gates)
            client = stack.enter_context(httpx.Client(base_url=url, timeout=60))
            client.post("/sign-in", json={"name": name, "password": PASSWORD}).raise_for_status()
            client.headers["X-CSRF-Token"] = re.search(r'csrf-token" content="(\w+)', client.get("/").text)[1]
            return client

        admin = key(Role.ADMIN)
        for each in ("gate", OTHER):
            admin.post("/v1/sample", json={"gate": each}).raise_for_status()
        their_pass = key(Role.GUARD, gates=frozenset({OTHER})).post("/v1/passes", json={"plate": "ZZ33THR"}).json()
        admin.post("/v1/passes", json={"plate": "AA33THR"}).raise_for_status()
        registration = admin.get("/v1/registrations/AB0123").json()
        alarms = {each["gate"]: each["id"] for each in admin.get("/v1/alarms").json()}
        shared = {
            "plate": "AB0123",
            "index": 0,
            "holder_id": registration["holder_id"],
            "permit_id": admin.get(f"/v1/holders/{registration['holder_id']}/permits").json()[0]["id"],
        }
        yield SimpleNamespace(
            url=url,
            routes=routes,
            key=key,
            admin=admin,
            people={name: person(name, role, gates) for name, (role, gates, _) in PEOPLE.items()},
            decisions=own,
            own=shared | {"gate": "gate", "decision_id": own[2].id, "alarm": alarms["gate"]},
            theirs={"gate": OTHER, "decision_id": theirs[2].id, "alarm": alarms[OTHER], "pass_id": their_pass["id"]},
            secrets=[OTHER, "ZZ22TWO", "ZZ33THR", *(each.id for each in theirs)],
        )


def statuses(client, routes, **options):
    """Calls each route about something that does not exist, so that nothing changes."""
    found = {}
    for route in sorted(routes - OPEN - {"POST /sign-out"}):
        method, path = route.split()
        with client.stream(method, path.replace("*", "-"), **options) as response:
            found[route] = response.status_code
            if route != "GET /v1/live":
                response.read()
    return found


def let_in(client, routes):
    found = statuses(client, routes)
    assert not {401, 500} & set(found.values()), found
    return {route for route, status in found.items() if status != 403}


def test_strangers_and_cameras_get_nothing_and_admins_everything(site):
    routes = site.routes.keys()
    assert allowed_by(ALLOWS) | OPEN <= routes and ALLOWS.keys() == SCOPES.keys()
    with httpx.Client(base_url=site.url) as stranger:
        for route, status in statuses(stranger, routes).items():
            assert status == (401 if "/v1/" in route else 303), route
    assert let_in(site.key(Role.CAMERA), routes) == set()
    assert let_in(site.admin, routes) >= routes - OPEN - FOR_PEOPLE - {"POST /sign-out"}


@pytest.mark.parametrize("name", ["viewer", "guard"])
def test_a_role_opens_its_routes_and_no_other(site, name):
    assert let_in(site.people[name], site.routes.keys()) == allowed_by(PEOPLE[name][2])


def test_all_scopes_together_open_no_admins_route(site):
    assert let_in(site.key(Role.INTEGRATION, ALLOWS), site.routes.keys()) == allowed_by(ALLOWS) - FOR_PEOPLE


@pytest.mark.parametrize("scope", ALLOWS)
def test_a_scope_opens_its_routes_and_no_other(site, scope):
    assert let_in(site.key(Role.INTEGRATION, [scope]), allowed_by(ALLOWS)) == allowed_by([scope]) - FOR_PEOPLE


def test_no_change_works_without_the_csrf_token(site):
    changes = {route for route in allowed_by(PEOPLE["guard"][2]) if not route.startswith("GET")}
    assert set(statuses(site.people["guard"], changes, headers={"X-CSRF-Token": ""}).values()) == {403}
    assert site.people["guard"].post("/sign-out", headers={"X-CSRF-Token": ""}).status_code == 403


@pytest.mark.parametrize("name", ["limited viewer", "limited guard"])
def test_nothing_of_another_gate_can_be_named(site, name):
    client, allowed = site.people[name], allowed_by(PEOPLE[name][2])
    assert let_in(client, allowed_by(ALLOWS) - allowed) == set()
    for route in sorted(allowed):
        if site.theirs.keys() & site.routes[route].param_convertors.keys():
            path = site.routes[route].path.format(**site.own | site.theirs)
            assert client.request(route.split()[0], path).status_code in {403, 404}, route
    assert client.get("/review", params={"show": site.theirs["decision_id"]}).status_code == 403
    assert client.delete("/v1/on-site/ZZ11ONE").status_code in {403, 404}
    assert client.post("/v1/sample", json={"gate": OTHER}).status_code == 403
    assert all(
        each in site.admin.get(path).text for each, path in (("ZZ11ONE", "/v1/on-site"), ("ZZ33THR", "/v1/passes"))
    )


def readable(site, scopes):
    """The path of each thing to read, about the first gate or about what the two share."""
    routes = sorted(each for each in allowed_by(scopes) - {"GET /v1/live", "GET /v1/openapi.json"} if "GET" in each)
    paths = [site.routes[each].path.format(**site.own) for each in routes]
    more = [f"{page}{each.id}" for each in site.decisions for page in ("/decisions/", "/review?show=")]
    return [*paths, *more, "/registration?plate=AB0123", "/registration?plate=ZZ11ONE", "/decisions?plate=AB0123"]


def test_nothing_of_another_gate_is_shown(site):
    def telling(client, paths):
        return {path for path in paths if re.search("|".join(site.secrets), client.get(path).text)}

    paths = readable(site, PEOPLE["limited guard"][2])
    earlier = f"/v1/decisions/{site.own['decision_id']}/earlier-passages"
    assert telling(site.people["guard"], paths) >= {
        earlier,
        "/",
        "/review",
        "/on-site",
        "/v1/decisions.csv",
        "/v1/alarms",
    }
    assert telling(site.people["limited guard"], paths) == set()
    waiting = {name: re.search(r">(\d+)<", site.people[name].get("/waiting").text)[1] for name in site.people}
    assert waiting == {"viewer": "2", "guard": "2", "limited viewer": "1", "limited guard": "1"}
    for path in ("/v1/decisions", "/v1/decisions.csv", "/v1/sample"):
        assert site.theirs["decision_id"] not in site.people["limited guard"].get(path, params={"gate": OTHER}).text


def offered(page):
    """The requests that a page's links, pictures and forms would make."""
    for element in page.select("a[href^='/'], img[src^='/v1'], form, [formaction]"):
        if element.name == "form" and not element.select("button:enabled"):
            continue
        if element.has_attr("data-call"):
            yield tuple(element["data-call"].split(maxsplit=1))
        elif address := element.get("href") or element.get("src") or element.get("action") or element.get("formaction"):
            yield "GET", address
        elif element.get("method") == "post":
            yield "SCRIPT", element.get("id", "")


@pytest.mark.parametrize("name", PEOPLE)
def test_no_page_offers_what_its_user_may_not_do(site, name):
    allowed, wrong = allowed_by(PEOPLE[name][2]) | {"POST /sign-out"}, set()
    for path in (each for each in readable(site, PEOPLE[name][2]) if not each.startswith("/v1/")):
        for method, address in offered(BeautifulSoup(site.people[name].get(path).text, "html.parser")):
            if method == "SCRIPT" and "guard" in name:
                continue
            fitting = (key for key, each in site.routes.items() if each.path_regex.match(urlsplit(address).path))
            if next((key for key in fitting if key.startswith(method)), None) not in allowed:
                wrong.add(f"{path}: {method} {address}")
    assert not wrong, "\n".join(sorted(wrong))


def test_the_live_feed_leaves_out_other_gates(gate):
    secret = create_key(with_two_gates(gate).site, "screen", Role.VIEWER, "a test", gates=frozenset({"gate"}))
    with staff_server(gate.site) as url, Client(url, secret) as screen, screen.stream("GET", "/v1/live") as feed:
        gate.send(analysis("ZZ22TWO"), camera=f"{OTHER}-in")
        own = gate.send(analysis())
        assert own.id in next(line for line in feed.iter_lines() if line.startswith("data:"))


def test_a_limited_guards_pass_lets_a_vehicle_in_at_their_gates_alone(any_gate):
    gate = with_two_gates(any_gate)
    gate.set(Camera, f"{OTHER}-out", gate=OTHER, direction="exit")
    secret = create_key(gate.site, "desk", Role.GUARD, "a test", gates=frozenset({"gate"}))
    with staff_server(gate.site) as url, Client(url, secret) as desk:
        assert desk.post("/v1/passes", json={"plate": "VW51TAR", "entries": 2}).json()["gates"] == ["gate"]
    outcomes = [visit(gate, "VW51TAR", camera, permits=())[0] for camera in (f"{OTHER}-in", "gate", f"{OTHER}-out")]
    assert outcomes == ["deny", "allow", "allow"] and gate.entries_left == [1] and gate.on_site == []
