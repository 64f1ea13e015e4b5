"""Stored decisions in bulk, for reports."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import insert

from gatepost.storage.tables import DecisionRow, PictureRow


def store_passages(gate, rng, count, /, pictured=True, over=timedelta(days=1), **columns):
    """Stores passages that are spread over the time before now, allowed unless the columns say otherwise."""
    outcome = columns.get("own_outcome", "allow")
    usual = DecisionRow(
        camera="gate",
        gate="gate",
        direction="entry",
        time=gate.now,
        outcome=outcome,
        own_outcome=outcome,
        registration="AB0123",
        verdict={"outcome": outcome},
    ).model_dump()
    rows = [
        usual | {"id": UUID(int=rng.getrandbits(128)), "time": gate.now - over * rng.random()} | columns
        for _ in range(count)
    ]
    with gate.transaction() as session:
        session.connection().execute(insert(DecisionRow), rows)
        if pictured:
            pictures = [{"decision": row["id"], "time": row["time"], "size": 0, "jpeg": b""} for row in rows]
            session.connection().execute(insert(PictureRow), pictures)
    return [row["id"] for row in rows]
