"""A plain SSD, to compare with SSD-ML."""

from torch import Tensor
from torch.nn.functional import cross_entropy

from gatepost.training.ssd.network import SsdMl


class SoftmaxSsd(SsdMl):
    """The same network with one softmax over flat classes, in which the root's column stands for background."""

    def confidences(self, logits: Tensor) -> Tensor:
        """Each class's confidence: its own probability, added to those of its descendants."""
        return logits.softmax(-1)[..., 1:] @ self.lineages.T[1:] * self.learned

    def class_losses(self, logits: Tensor, labels: Tensor, background: Tensor) -> tuple[Tensor, Tensor]:
        """The losses with one class for each box, the deepest that is labelled. A bare "vehicle" teaches no class."""
        deepest = ((labels == 1) * self.lineages.sum(0)).argmax(-1)
        losses = cross_entropy(logits.transpose(1, 2), deepest, reduction="none")
        return losses[deepest > 0].sum(), losses[background[..., 0]]
