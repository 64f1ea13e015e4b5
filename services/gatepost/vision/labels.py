"""What the columns of the models' outputs mean."""

import string

ALPHABET = string.digits + string.ascii_uppercase
"""The plate reader's classes, after the CTC blank at index 0."""

Tree = dict[str, str | None]
"""A hierarchy of classes, as each class's parent, parents first. A class without one is an objectness score."""

VEHICLE_TREE: Tree = {
    "vehicle": None,
    "car": "vehicle",
    "van": "car",
    "truck": "vehicle",
    "single_unit_truck": "truck",
    "articulated_truck": "truck",
    "bus": "vehicle",
    "motorcycle": "vehicle",
}
PART_TREE: Tree = {"windshield": None, "plate": None}


def lineage(tree: Tree, name: str | None) -> list[str]:
    """The class and its ancestors, root first."""
    return [*lineage(tree, tree[name]), name] if name else []
