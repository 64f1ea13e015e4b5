"""Vehicles whose portraits have a chosen likeness, and their visits."""

import math

import numpy as np

from gatepost.domain.analysis import Portrait
from support.analyses import RED, analysis


def body(seed):
    return np.random.default_rng(seed).normal(0, 12, 384)


def like(own, cosine, seed=999):
    return cosine * own + math.sqrt(1 - cosine**2) * body(seed)


OWN, OTHER = body(0), body(1)


def seen(embedding=OWN, plate="AB0123", colour=RED, **changes):
    portrait = Portrait(embedding=embedding.round().astype(int).tolist(), network="a", colour=colour)
    return analysis(plate, portrait=portrait, **changes)


def visit(gate, frame, camera="gate", after=3600):
    return gate.send(frame, after, camera=camera)
