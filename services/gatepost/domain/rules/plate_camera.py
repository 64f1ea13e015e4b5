"""Tells from its traffic whether a camera sees plates alone, as one that is zoomed in or lit by infrared does."""

import zlib

from gatepost.domain.frozen import Frozen
from gatepost.domain.rules.site import Camera

RECENT = 20
"""How many different registered vehicles are remembered for each kind of light. Chosen by judgement."""
MIN_VEHICLES = 8
"""How many must have come before a camera is judged by its traffic. Chosen by judgement."""
MIN_LONE_SHARE = 0.75
"""The share of them that must have shown a plate and no vehicle. Chosen by judgement."""


class RecentVehicle(Frozen):
    """One registered vehicle at a camera."""

    vehicle: int
    """A number that tells recent vehicles apart, and is too short to tell which plate it was."""
    greyscale: bool
    lone: bool


def vehicle_number(plate: str) -> int:
    return zlib.crc32(plate.encode()) % 4096


def with_arrival(arrivals: list[RecentVehicle], plate: str, greyscale: bool, lone: bool) -> list[RecentVehicle]:
    """Each vehicle counts once, so showing one plate again and again teaches nothing."""
    new = RecentVehicle(vehicle=vehicle_number(plate), greyscale=greyscale, lone=lone)
    alike = [each for each in arrivals if each.greyscale == greyscale and each.vehicle != new.vehicle]
    return [each for each in arrivals if each.greyscale != greyscale] + [*alike, new][-RECENT:]


def sees_plates_alone(arrivals: list[RecentVehicle], greyscale: bool) -> bool:
    """In this light. Many cameras see whole vehicles by day and only their plates by night."""
    lone = [each.lone for each in arrivals if each.greyscale == greyscale]
    return len(lone) >= MIN_VEHICLES and sum(lone) >= MIN_LONE_SHARE * len(lone)


def is_plate_camera(camera: Camera, arrivals: list[RecentVehicle], greyscale: bool) -> bool:
    return sees_plates_alone(arrivals, greyscale) if camera.plate_camera == "auto" else camera.plate_camera == "yes"
