"""An encoder-decoder such as BART or T5, whole or rebuilt at a width that a CPU can train."""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from shelftalk.errors import ShelftalkError
from shelftalk.methods.neural.backbones.backbone import Backbone
from shelftalk.methods.neural.backbones.config import BackboneConfig

HEAD_WIDTH = 32
_INNER = 2
"""A narrow feed-forward layer is this many times the width."""


class Encoded(NamedTuple):
    states: Tensor
    real: Tensor

    def only(self, lines: Sequence[int]) -> "Encoded":
        return Encoded(self.states[list(lines)], self.real[list(lines)])


class EncoderDecoder(Backbone):
    """Padding goes on the right, since BART counts positions from the left edge.

    Given a `width`, the layers start afresh, and only the word vectors are pretrained.
    """

    def __init__(self, config: BackboneConfig, markers: Sequence[str], width: int | None) -> None:
        super().__init__(config, ["encoder-decoder"], markers)
        if width is not None:
            self.model, self.width = _narrowed(self.model, width, config.name), width
            self.marker_vectors = nn.Parameter(torch.randn(len(self.marker_vectors), width))
        self.spread = float(self.model.get_input_embeddings().weight.detach().std())
        """Of the word vectors. Any other input should be on this scale."""
        # Word vectors that are this large, and also serve as the output, need smaller states.
        shrinks = width is not None or getattr(self.model.config, "scale_decoder_outputs", False)
        self.output_scale: float = self.width**-0.5 if shrinks else 1.0

    def read(self, vectors: Tensor, real: Tensor) -> Encoded:
        output = self.model.get_encoder()(inputs_embeds=vectors, attention_mask=real)
        return Encoded(output.last_hidden_state, real)

    def follow(self, encoded: Encoded, tokens: Tensor) -> Tensor:
        """The decoder's state after each token."""
        output = self.model.get_decoder()(
            inputs_embeds=self.embed(tokens),
            encoder_hidden_states=encoded.states,
            encoder_attention_mask=encoded.real,
            use_cache=False,
        )
        states: Tensor = output.last_hidden_state
        return states


def _narrowed(model: Any, width: int, name: str) -> Any:
    shape, words = copy.deepcopy(model.config), model.get_input_embeddings().weight.detach()
    heads, inner = width // HEAD_WIDTH, _INNER * width
    if hasattr(shape, "d_kv"):
        sizes = {"d_kv": HEAD_WIDTH, "num_heads": heads, "d_ff": inner}
        # T5's gated activation takes a CPU as long as the products of so narrow a layer.
        sizes |= {"is_gated_act": False}
        shape.dense_act_fn = "relu"
    elif hasattr(shape, "encoder_ffn_dim"):
        sizes = {"encoder_attention_heads": heads, "encoder_ffn_dim": inner}
        sizes |= {"decoder_attention_heads": heads, "decoder_ffn_dim": inner}
        shape.scale_embedding = False
    else:
        raise ShelftalkError(
            f"The backbone {name} is built like neither BART nor T5, so its width cannot be "
            "changed. Choose another, or set width=null."
        )
    if width > words.shape[1]:
        raise ShelftalkError(
            f"The backbone {name} is only {words.shape[1]} wide, which is less than width={width}. "
            "Set a smaller width, or width=null to keep its own."
        )
    shape.update({"d_model": width, **sizes})
    narrow = type(model)(shape)
    narrow.get_input_embeddings().weight.detach().copy_(_main_components(words, width))
    return narrow


def _main_components(table: Tensor, count: int) -> Tensor:
    """Each row with a mean square of 1. Rare words' long vectors would else choose the axes."""
    rows = nn.functional.normalize(table - table.mean(0))
    axes = torch.linalg.eigh(rows.T @ rows).eigenvectors[:, -count:]
    components: Tensor = nn.functional.normalize(rows @ axes) * count**0.5
    return components
