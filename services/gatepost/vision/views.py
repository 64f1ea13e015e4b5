"""The crop that each model is shown. Training and serving share these, so a change here needs new weights."""

from dataclasses import dataclass

from gatepost.domain.geometry import Box
from gatepost.inference.runtime import Model
from gatepost.vision.picture import Pixels, Size, crop


@dataclass(frozen=True)
class View:
    """A way to cut a model's input from a picture: its size in pixels, and its margin around the box."""

    size: Size
    margin: tuple[float, float] = (0, 0)
    """The margin across and down, as shares of the box."""
    square: bool = False
    grey: bool = False

    @property
    def shape(self) -> tuple[int, int, int]:
        """The height, width and channels of one image."""
        return self.size[1], self.size[0], 1 if self.grey else 3

    def window(self, box: Box) -> Box:
        """The part of the picture that is cut for this box."""
        if self.square:
            side = max(box.width, box.height)
            box = Box.around(*box.centre, side, side)
        return Box(*box.grown(*self.margin).rounded())

    def cut(self, pixels: Pixels, box: Box) -> Pixels:
        return crop(pixels, self.window(box), self.size)


FRAME = View((320, 224))
VEHICLE = View((224, 224), (0.06, 0.06))
WINDSHIELD = View((384, 128), (0.05, 0.14))
STICKER = View((48, 48), (0.15, 0.15), square=True)
PLATE_SURROUNDINGS = View((160, 96), grey=True)
PLATE = View((128, 48), grey=True)
FRONT = View((182, 98))

VIEWS = {
    Model.VEHICLE_DETECTOR: FRAME,
    Model.PART_DETECTOR: VEHICLE,
    Model.STICKER_DETECTOR: WINDSHIELD,
    Model.STICKER_VERIFIER: STICKER,
    Model.PLATE_LOCATOR: PLATE_SURROUNDINGS,
    Model.PLATE_READER: PLATE,
    Model.MMR_CLASSIFIER: FRONT,
}
