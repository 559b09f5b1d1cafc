"""Writing several drafts side by side, a token at a time."""

from collections.abc import Callable, Sequence

import torch
from pydantic import Field
from torch import Tensor

from shelftalk.methods.baselines.scoring import Options
from shelftalk.methods.neural.backbones import Backbone, Past
from shelftalk.methods.neural.speaking.head import ReplyHead
from shelftalk.methods.neural.speaking.templates import END, SLOT, Template, as_text

Advance = Callable[[Tensor], Tensor]
"""From each draft's latest token to its next state."""


class Decoding(Options):
    drafts: int = Field(6, ge=1)
    longest: int = Field(30, ge=1)
    """In tokens. A draft that has not ended by then is dropped."""
    top_k: int = Field(10, ge=1)
    """1 is greedy."""
    temperature: float = Field(0.7, gt=0)


def continuing(
    backbone: Backbone, vectors: Tensor, real: Tensor, drafts: int, past: Past | None = None
) -> tuple[Tensor, Advance]:
    """Have a decoder read one context, with no padding at its end, and be ready to write on."""
    past = backbone.past() if past is None else past
    states = backbone(vectors, real, past=past)[:, -1].expand(drafts, -1)
    past.batch_repeat_interleave(drafts)
    real = real.expand(drafts, -1)

    def advance(tokens: Tensor) -> Tensor:
        nonlocal real
        real = torch.cat([real, real.new_ones(drafts, 1)], 1)
        latest: Tensor = backbone(backbone.embed(tokens[:, None]), real, past=past)[:, 0]
        return latest

    return states, advance


@torch.no_grad()
def write(
    backbone: Backbone,
    head: ReplyHead,
    states: Tensor,
    advance: Advance,
    decoding: Decoding,
    chance: torch.Generator,
) -> list[Template]:
    """The drafts that came to an end, one tried for each line of `states`. No trigram recurs."""
    tokens, end = head.tokens.cpu(), backbone.marker[END]
    unwritten = (tokens >= backbone.words) & (tokens != end) & (tokens != backbone.marker[SLOT])
    drafts: list[list[int]] = [[] for _ in states]
    for _ in range(decoding.longest):
        logits = head(states).cpu().masked_fill(unwritten, -torch.inf)
        for line, draft in zip(logits, drafts, strict=True):
            line[torch.isin(tokens, tokens.new_tensor(_completing_a_trigram(draft)))] = -torch.inf
        best = (logits / decoding.temperature).topk(min(decoding.top_k, len(tokens)))
        drawn = torch.multinomial(best.values.softmax(-1), 1, generator=chance)
        latest = tokens[best.indices.gather(1, drawn)[:, 0]]
        for draft, token in zip(drafts, latest.tolist(), strict=True):
            if draft[-1:] != [end]:
                draft.append(token)
        if all(draft[-1] == end for draft in drafts):
            break
        states = advance(latest.to(states.device))
    return [as_text(draft, backbone) for draft in drafts if draft[-1] == end]


def _completing_a_trigram(draft: Sequence[int]) -> list[int]:
    return [draft[at + 2] for at in range(len(draft) - 2) if draft[at : at + 2] == draft[-2:]]
