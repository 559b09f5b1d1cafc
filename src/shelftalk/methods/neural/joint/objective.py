"""The three losses of one step: retrieval, reranking and language."""

from collections.abc import Sequence

import torch
from torch import Tensor

from shelftalk.methods.neural.batching import padded, target_loss
from shelftalk.methods.neural.joint.config import JointConfig
from shelftalk.methods.neural.joint.items import ItemEncoder
from shelftalk.methods.neural.joint.reader import Reader
from shelftalk.methods.neural.joint.streams import Stream
from shelftalk.methods.neural.speaking import ReplyHead

_SMOOTHING = 0.02


class Step:
    """A batch, read once. A case is a turn with targets; the pool is the items that it needs."""

    def __init__(
        self, streams: Sequence[Stream], reader: Reader, items: ItemEncoder, config: JointConfig
    ) -> None:
        self._streams, self._reader, self._config = streams, reader, config
        self._device = items.named.device
        cases = [(n, *case) for n, one in enumerate(streams) for case in one.targets.items()]
        self._owners = self._numbers([owner for owner, _, _ in cases])
        self._places = self._numbers([place for _, place, _ in cases])
        targets = [rows for _, _, rows in cases]

        rivals, others = self._random_rows(len(cases), len(items.table.bias))
        tokens = self._numbers([token for stream in streams for token in stream.tokens])
        needed = [
            reader.rows_in(tokens),
            self._numbers([row for rows in targets for row in rows]),
            items.named if config.negatives is None else rivals.flatten(),
            others.flatten(),
            # A batch may name no item, and an encoder cannot read nothing.
            items.named[:1],
        ]
        pool = torch.unique(torch.cat(needed))
        column = {row: place for place, row in enumerate(pool.tolist())}
        self._targets = [[column[row] for row in rows] for rows in targets]
        self._rivals, self._others = (torch.searchsorted(pool, one) for one in (rivals, others))

        self._items = items(pool)
        self._read = reader([stream.tokens for stream in streams], pool, self._items.retrieval)
        queries = reader.queries(self._read, self._owners, self._places)
        self._scores = queries @ self._items.retrieval.T + self._items.bias
        self._is_target = torch.zeros_like(self._scores, dtype=torch.bool)
        lines = [case for case, columns in enumerate(self._targets) for _ in columns]
        self._is_target[lines, [one for columns in self._targets for one in columns]] = True

    def loss(self, head: ReplyHead) -> Tensor:
        config = self._config
        loss = config.language_weight * self._language(head)
        if self._targets:
            loss = loss + config.retrieval_weight * self._retrieval()
            loss = loss + config.rerank_weight * self._reranking()
        return loss

    def _retrieval(self) -> Tensor:
        scores = self._scores
        if self._config.negatives is not None:
            competing = self._is_target.scatter(1, self._rivals, True)
            scores = scores.masked_fill(~competing, -torch.inf)
        return target_loss(scores, self._targets)

    def _reranking(self) -> Tensor:
        cases, real = padded(self._reranked_cases(), self._device)
        drawn = torch.rand(len(self._targets)).tolist()
        target = [one[int(at * len(one))] for one, at in zip(self._targets, drawn, strict=True)]
        others = self._mistakes() if self._config.corrects else self._others
        columns = torch.cat([self._numbers(target)[:, None], others], 1)
        candidates = self._items.reranking[columns[cases]]
        scores = self._reader.rerank(self._read, self._places[cases], candidates)
        # A target that was drawn as a negative is none.
        unfair = self._is_target.gather(1, columns)
        unfair[:, 0] = False
        return -scores.masked_fill(unfair[cases], -torch.inf).log_softmax(-1)[real][:, 0].mean()

    def _language(self, head: ReplyHead) -> Tensor:
        streams = enumerate(self._streams)
        taught = [(n, *pair) for n, one in streams for pair in one.next_tokens.items()]
        chosen = torch.rand(len(taught), device=self._device) < self._config.language_share
        owners, places, tokens = self._numbers(taught).view(-1, 3)[chosen].T
        return head.loss(self._read.states[owners, places], tokens, _SMOOTHING)

    def _mistakes(self) -> Tensor:
        """Drawn by retrieval's chances, so the reranker's score is what its logit is off by."""
        chances = self._scores.detach().float().softmax(-1)
        return torch.multinomial(chances, self._config.candidates - 1, replacement=True)

    def _reranked_cases(self) -> list[list[int]]:
        owners = self._owners.tolist()
        cases: list[list[int]] = [[] for _ in self._streams]
        for case in torch.randperm(len(owners)).tolist():
            cases[owners[case]].append(case)
        return [own[: self._config.reranked_turns] for own in cases]

    def _random_rows(self, cases: int, rows: int) -> tuple[Tensor, Tensor]:
        """For each case, the negatives of retrieval and those of reranking."""
        config = self._config
        counts = (config.negatives or 0, 0 if config.corrects else config.candidates - 1)
        if config.shared_negatives:
            drawn = torch.randint(rows, (1, max(counts)), device=self._device).expand(cases, -1)
            return drawn[:, : counts[0]].contiguous(), drawn[:, : counts[1]].contiguous()
        rivals, others = (torch.randint(rows, (cases, n), device=self._device) for n in counts)
        return rivals, others

    def _numbers(self, numbers: Sequence[int] | Sequence[Sequence[int]]) -> Tensor:
        return torch.tensor(numbers, dtype=torch.long, device=self._device)
