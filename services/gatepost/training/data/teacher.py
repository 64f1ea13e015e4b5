"""DETR-R50 supplies the vehicle boxes that a set does not label."""

import json
from pathlib import Path

import torch
from PIL import Image

from gatepost.geometry import Box
from gatepost.progress import track

TEACHER = "facebook/detr-resnet-50"
VEHICLES = {"car", "truck", "bus", "motorcycle"}

Guess = tuple[str, float, Box]


def teacher_guesses(pictures: list[Path], cache: Path) -> dict[Path, list[Guess]]:
    known = json.loads(cache.read_text()) if cache.exists() else {}
    if missing := [path for path in pictures if _key(path) not in known]:
        known |= _guess(missing)
        cache.write_text(json.dumps(known))
    return {path: [(name, score, Box(*box)) for name, score, box in known[_key(path)]] for path in pictures}


def _key(path: Path) -> str:
    return "/".join(path.parts[-3:])


@torch.inference_mode()
def _guess(pictures: list[Path]) -> dict[str, list[Guess]]:
    from transformers import DetrForObjectDetection, DetrImageProcessor

    processor = DetrImageProcessor.from_pretrained(TEACHER, size={"shortest_edge": 384, "longest_edge": 640})
    model = DetrForObjectDetection.from_pretrained(TEACHER)
    names = {int(index): name for index, name in (model.config.id2label or {}).items()}
    vehicles, guesses = [index for index, name in names.items() if name in VEHICLES], {}
    for path in track(pictures, "Finding unlabelled vehicles"):
        image = Image.open(path).convert("RGB")
        with torch.autocast("cpu", torch.bfloat16):
            output = model(**processor(images=image, return_tensors="pt"))
        whole, found = Box(0, 0, *image.size), []
        for chances, shares in zip(output.logits[0].float().softmax(-1), output.pred_boxes[0].tolist(), strict=True):
            # A van is half car and half truck to the teacher, but wholly a vehicle.
            if (score := float(chances[vehicles].sum())) > 0.3:
                name = names[vehicles[int(chances[vehicles].argmax())]]
                found.append((name, score, whole.part(Box.around(*shares)).within(whole)))
        guesses[_key(path)] = found
    return guesses
