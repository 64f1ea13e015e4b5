"""The shipped weights on real photos that they never trained on."""

import json
import subprocess
import sys

import pytest
from support.servers import GATEPOST


@pytest.fixture
def score(shared):
    command = [sys.executable, shared / "score.py", "--gatepost", GATEPOST]
    return lambda suite: json.loads(subprocess.run([*command, suite], check=True, stdout=subprocess.PIPE).stdout)


@pytest.mark.slow
def test_a_site_admits_its_own_and_no_others(score):
    figures = score("site")
    assert figures["valid_allowed"] >= 0.95 and figures["wrongly_allowed"] <= 0.005
    assert figures["make_model_top1"] >= 0.94  # The same code gives 92 or 93 of 97, by machine.
    assert not any(case.startswith("permit") for case in figures["wrongly_allowed_by_case"])
    assert figures["valid_held_for"].get("permit_missing", 0) <= 1


def test_real_video_gives_one_decision_each_and_opens_for_nobody_who_drives_away(score):
    figures = score("video")
    assert figures["admitted_once"] >= 8 and figures["other_decisions"] <= 3 and figures["wrong_way_allowed"] == 0


def test_after_a_real_week_regulars_pass_and_clones_do_not(score):
    figures = score("garage")
    assert figures["regulars_allowed"] >= 0.98 and figures["strangers_allowed"] == 0 and figures["one_decision"] >= 0.98
    assert figures["clones_allowed"] <= 0.03 and figures["regulars_held_for"].get("unlike_earlier_passages", 0) <= 2


@pytest.mark.slow
def test_stickers_are_found(score):
    assert score("stickers")["f1"] >= 0.96


@pytest.mark.slow
def test_plates_are_read(score):
    figures = score("plates")
    assert figures["read"] >= 0.88 and figures["vehicle_found"] >= 0.985


def test_honest_drivers_get_in_and_near_misses_do_not(score):
    figures = score("admission")
    assert figures["admitted"] >= 0.94 and figures["denied"] <= 0.01 and figures["near_miss_allowed"] <= 0.005
    assert min(figures[group] for group in ("br", "eu", "us", "mono", "motorcycles")) >= 0.88


@pytest.mark.slow
def test_badly_mounted_cameras_admit_too_but_never_on_a_cut_plate(score):
    figures = score("conditions")
    assert min(figures[each] for each in ("tilted", "wide", "close_up", "squeezed")) >= 0.88
    assert figures["cut_allowed"] == 0
