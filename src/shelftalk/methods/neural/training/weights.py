"""The part of a network that is learnt, apart from the backbone's part that is only borrowed."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

Tensors = Mapping[str, Tensor]

_SAMPLED = 64


class Weights:
    """Made from a network as it was built, before any stage froze a part of it."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        stored = network.state_dict().keys()
        self._borrowed = [n for n, one in network.named_parameters() if not one.requires_grad]
        self._learnt = [name for name, one in network.named_parameters() if one.requires_grad]
        self._learnt += [name for name, _ in network.named_buffers() if name in stored]

    def copy(self) -> dict[str, Tensor]:
        current = self._network.state_dict()
        return {name: _stored(current[name]) for name in self._learnt}

    def restore(self, tensors: Tensors) -> None:
        """Raises ValueError, and changes nothing, if they are not this network's."""
        current = self._network.state_dict()
        if odd := tensors.keys() ^ set(self._learnt):
            raise ValueError(f"the weights {min(odd)} are missing or unknown")
        if odd := {name for name in tensors if tensors[name].shape != current[name].shape}:
            raise ValueError(f"the weights {min(odd)} have another shape")
        for name, tensor in tensors.items():
            current[name].copy_(tensor)

    def borrowed_sample(self) -> Tensor:
        """Enough of the frozen weights to tell whether a backbone is still the same."""
        current = self._network.state_dict()
        starts = [_stored(current[name].flatten()[:_SAMPLED]) for name in self._borrowed]
        return torch.cat([torch.zeros(0), *starts])


def _stored(tensor: Tensor) -> Tensor:
    kind = torch.float32 if tensor.is_floating_point() else tensor.dtype
    return tensor.detach().to("cpu", kind, copy=True).contiguous()
