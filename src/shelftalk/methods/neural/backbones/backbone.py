"""One way to call any transformer: on vectors, with any pattern of attention and positions."""

import inspect
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from shelftalk.errors import ShelftalkError
from shelftalk.methods.neural.backbones.config import BackboneConfig
from shelftalk.methods.neural.backbones.loading import load_backbone

Kind = Literal["encoder", "decoder", "encoder-decoder"]
Past = Any
"""The keys and values of earlier tokens. A call that is given them adds its own."""

_REMEMBERED_TEXTS = 1 << 18
_EXAMPLES = {"encoder": "BERT", "decoder": "GPT-2", "encoder-decoder": "BART or T5"}


class Backbone(nn.Module):
    """`markers` name new tokens, such as the slot for a title. They always learn.

    No text is ever read as a marker or as a special token, so a user cannot type one.
    """

    def __init__(
        self, config: BackboneConfig, kinds: Sequence[Kind], markers: Sequence[str] = ()
    ) -> None:
        super().__init__()
        self.model, tokenizer = load_backbone(config)
        shape = self.model.config
        self.kind: Kind = "decoder" if self.model.can_generate() else "encoder"
        if shape.is_encoder_decoder:
            self.kind = "encoder-decoder"
        if self.kind not in kinds:
            wanted = " or ".join(f"{kind} (like {_EXAMPLES[kind]})" for kind in kinds)
            raise ShelftalkError(
                f"The backbone {config.name} is of the kind {self.kind}. Choose one of the kind "
                f"{wanted}."
            )
        self._tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True
        self.encode = lru_cache(_REMEMBERED_TEXTS)(self._encode)

        # transformers is renaming this argument.
        arguments = inspect.signature(self.model.base_model.forward).parameters
        self._past_name = "cache" if "cache" in arguments else "past_key_values"
        table = self.model.get_input_embeddings().weight.detach()
        self.words, self.width = table.shape
        self.depth: int = shape.num_hidden_layers
        # RoBERTa's positions start after its padding token's number.
        self._first_position = shape.pad_token_id + 1 if "roberta" in shape.model_type else 0
        positions = getattr(shape, "max_position_embeddings", None) or 1 << 16
        self.longest: int = positions - self._first_position
        self.marker: dict[str, int] = {name: self.words + n for n, name in enumerate(markers)}
        """The token of each marker. They follow the `words` pretrained ones."""
        noise = torch.randn(max(1, len(markers)), self.width) * table.std()
        self.marker_vectors = nn.Parameter(table.mean(0) + noise)

    def _encode(self, text: str) -> tuple[int, ...]:
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def decode(self, tokens: Sequence[int]) -> str:
        """Markers are left out."""
        return str(self._tokenizer.decode([token for token in tokens if token < self.words]))

    def embed(self, tokens: Tensor) -> Tensor:
        words = self.model.get_input_embeddings()(tokens.clamp(max=self.words - 1))
        markers = nn.functional.embedding((tokens - self.words).clamp(min=0), self.marker_vectors)
        return torch.where((tokens < self.words)[..., None], words, markers)

    def forward(
        self,
        vectors: Tensor,
        real: Tensor,
        *,
        visible: Tensor | None = None,
        positions: Tensor | None = None,
        past: Past | None = None,
    ) -> Tensor:
        """The last layer's states of an encoder or a decoder, batch × tokens × width.

        `real` (batch × keys) flags what is not padding, and covers the `past` as well. `visible`
        (batch or 1 × tokens × keys) says what each token sees: by default all in an encoder, and
        what came before in a decoder. `positions` by default count the real keys.
        """
        tokens, keys = vectors.shape[1], real.shape[1]
        places = torch.arange(keys, device=real.device)
        own = places[keys - tokens :, None]
        if visible is None:
            visible = places <= (own if self.kind == "decoder" else keys)
        # Padding sees itself, since attention to nothing is undefined.
        seen = (visible & real[:, None, :]) | (places == own)
        mask = vectors.new_zeros(seen.shape).masked_fill(~seen, torch.finfo(vectors.dtype).min)
        if positions is None:
            positions = (real.cumsum(-1) - 1).clamp(min=0)[:, keys - tokens :]
        memory = {self._past_name: past, "use_cache": past is not None}
        output = self.model.base_model(
            inputs_embeds=vectors,
            attention_mask=mask[:, None],
            position_ids=positions.clamp(max=self.longest - 1) + self._first_position,
            **(memory if self.kind == "decoder" else {}),
        )
        states: Tensor = output.last_hidden_state
        return states

    @property
    def memory_shape(self) -> tuple[int, int]:
        """The heads, and the width of each, in a decoder's keys and values."""
        shape = self.model.config
        heads = getattr(shape, "num_key_value_heads", None) or shape.num_attention_heads
        return heads, getattr(shape, "head_dim", None) or self.width // shape.num_attention_heads

    def past(self, prefix: Tensor | None = None) -> Past:
        """An empty past, or one from depth × 2 × batch × heads × tokens × head width."""
        from transformers import DynamicCache

        past = DynamicCache()
        for layer, (keys, values) in enumerate(() if prefix is None else prefix):
            past.update(keys, values, layer)
        return past
