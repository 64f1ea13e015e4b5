"""The crops and features on which make-and-model recognition is scored."""

from pathlib import Path

from gatepost.decision.store.lessons import Lesson, stored_lessons
from gatepost.errors import UserError
from gatepost.inference.runtime import Model, Runner
from gatepost.progress import track
from gatepost.training.data.labelled import pictures_by_model
from gatepost.training.teaching import Teacher
from gatepost.vision.make_model import front_in
from gatepost.vision.picture import Pixels, Size, bounds, crop, encoded, read_picture
from gatepost.vision.vehicles import find_vehicles


async def _whole_vehicle(runtime: Runner, pixels: Pixels, size: Size) -> Pixels:
    vehicles = await find_vehicles(runtime, pixels)
    return crop(pixels, vehicles[0].box.grown(0.03, 0.03) if vehicles else bounds(pixels), size)


async def lessons_to_score(teacher: Teacher, folder: Path | None, whole: Size | None) -> list[Lesson]:
    """A folder's fronts, or its whole vehicles at a size, or else what the site has learned from."""
    if folder is None:
        with teacher.database.transaction() as session:
            lessons = stored_lessons(session, Model.MMR_CLASSIFIER)
        if whole or not lessons:
            raise UserError("Give a FOLDER of pictures. A site keeps only the fronts that it has learned from.")
        return lessons
    lessons = []
    for path, name in track(pictures_by_model(folder).items(), "Finding the vehicles"):
        pixels = read_picture(path)
        cut = await (_whole_vehicle(teacher.runtime, pixels, whole) if whole else front_in(teacher.runtime, pixels))
        lessons.append(Lesson(name, encoded(cut, "PNG")))
    return lessons
