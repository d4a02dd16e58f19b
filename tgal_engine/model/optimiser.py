"""AdamW through torch's functional form.

`torch.optim.AdamW` imports torch's compiler, which takes a second and loads triton; triton
crashes a process in which Mesa has rendered. The functional form does neither.
"""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

WEIGHT_DECAY = 0.01


class Optimiser:
    def __init__(self, parameters: Iterable[Tensor], learning_rate: float) -> None:
        self._parameters = list(parameters)
        self._learning_rate = learning_rate
        self._means = [torch.zeros_like(p) for p in self._parameters]
        self._squares = [torch.zeros_like(p) for p in self._parameters]
        self._counts = [torch.zeros((), device=p.device) for p in self._parameters]

    def descend(self, loss: Tensor) -> None:
        """One step down `loss`, in this optimiser's parameters only."""
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, self._parameters)]
        with torch.no_grad():
            adamw(
                self._parameters,
                gradients,
                self._means,
                self._squares,
                [],
                self._counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=self._learning_rate,
                weight_decay=WEIGHT_DECAY,
                eps=1e-8,
                maximize=False,
            )
