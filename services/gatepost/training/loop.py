"""The one training loop: AdamW, with checkpoints to resume from."""

import math
import os
import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from gatepost.platform.errors import UserError
from gatepost.platform.progress import console, track

REPORT_EVERY = 100
"""The number of steps between checkpoints. Chosen by judgement."""
WEIGHT_DECAY = 0.05
"""AdamW's weight decay. Chosen by judgement."""
MAX_GRADIENT_NORM = 5.0
"""The length to which a gradient is clipped. Chosen by judgement."""


@dataclass(frozen=True)
class Run:
    """The length of a training run, its working folder and its device."""

    steps: int
    work: Path
    """The folder for checkpoints and the teacher's labels."""
    device: str = "cpu"

    def __post_init__(self) -> None:
        try:
            torch.empty(0, device=self.device)
        except (RuntimeError, AssertionError) as error:
            raise UserError(f"The device {self.device!r} cannot be used: {str(error).splitlines()[0]}") from error

    @property
    def workers(self) -> int:
        """The number of other processes that draw batches. One alone would leave a GPU idle."""
        return len(os.sched_getaffinity(0)) - 1 if self.device.startswith("cuda") else 0

    def tensor(self, values: list[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(values)).to(self.device)


def cosine(step: int, steps: int) -> float:
    """The share of the full learning rate at a step: a short warm-up, then a cosine down to a hundredth."""
    warm_up = min(1, step / min(150, steps / 10))
    return warm_up * (0.505 + 0.495 * math.cos(math.pi * step / steps))


def batches(draw: Callable[[random.Random], Any] | None, steps: range, workers: int) -> Iterable[Any]:
    """Each step's own random numbers in order, or what `draw` makes of them."""
    if draw is None:
        return map(random.Random, steps)
    if not workers:
        return map(draw, map(random.Random, steps))
    cv2.setNumThreads(0)  # Its threads do not survive a fork.
    return DataLoader(
        steps,  # type: ignore[arg-type]
        batch_size=None,
        num_workers=workers,
        collate_fn=lambda step: draw(random.Random(step)),  # type: ignore[arg-type]
        multiprocessing_context="fork",
    )


def fit(
    name: str,
    model: nn.Module,
    batch_loss: Callable[[Any], Tensor],
    run: Run,
    rate: float,
    schedule: Callable[[int, int], float] = cosine,
    decay: float = WEIGHT_DECAY,
    draw: Callable[[random.Random], Any] | None = None,
) -> None:
    """Trains a model, resuming from its checkpoint if there is one. It ends on the CPU, ready for inference.

    `batch_loss` is given what `draw` makes of the step's random numbers, or without `draw` those numbers themselves.
    """
    model.to(run.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    learnable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [each for each in learnable if each.ndim > 1], "weight_decay": decay},
        {"params": [each for each in learnable if each.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, rate, fused=True)
    run.work.mkdir(parents=True, exist_ok=True)
    checkpoint, done = run.work / f"{name}.pt", 0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=run.device)
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        done = saved["step"]
        console.print(f"Resuming {name} at step {done} from {checkpoint}")
    losses, steps = [], range(done + 1, run.steps + 1)
    for step, batch in zip(track(steps, f"Training {name}"), batches(draw, steps, run.workers), strict=True):
        for group in optimiser.param_groups:
            group["lr"] = rate * schedule(step, run.steps)
        with mixed_precision(run.device):
            loss = batch_loss(batch)
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(learnable, MAX_GRADIENT_NORM)
        optimiser.step()
        losses.append(loss.item())
        if step % REPORT_EVERY == 0 or step == run.steps:
            partial = checkpoint.with_suffix(".partial")
            torch.save({"model": model.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial)
            partial.replace(checkpoint)
            console.print(f"{name}: step {step} of {run.steps}, loss {np.mean(losses[-REPORT_EVERY:]):.3f}")
    model.cpu().eval()


def mixed_precision(device: str) -> torch.autocast:
    """Autocasts to bfloat16 where the device has it. Emulated, it is many times slower than float32."""
    native = torch.cuda.is_bf16_supported() if device.startswith("cuda") else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(torch.device(device).type, torch.bfloat16, enabled=bool(native))
