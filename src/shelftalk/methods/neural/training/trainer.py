"""Training a network stage by stage. A resumed run ends with the weights of an unbroken one."""

import math
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic
from typing import Any

import numpy as np
import torch
from torch import nn

from shelftalk.errors import ShelftalkError
from shelftalk.methods.neural.batching import shuffled_batches
from shelftalk.methods.neural.config import Schedule
from shelftalk.methods.neural.network import Network, Stage
from shelftalk.methods.neural.scripts import Lessons
from shelftalk.methods.neural.training.checkpoints import Checkpoints, Standing
from shelftalk.methods.neural.training.weights import Tensors, Weights
from shelftalk.progress import progress

SECONDS_BETWEEN_CHECKPOINTS = 120.0


class Trainer:
    def __init__(
        self, name: str, network: Network, weights: Weights, seed: int, checkpoints: Checkpoints
    ) -> None:
        self.name, self.network, self.weights = name, network, weights
        self.seed, self.checkpoints = seed, checkpoints

    def train(self, lessons: Lessons) -> list[str]:
        """Gives a note on each stage."""
        notes = []
        for number, stage in enumerate(self.network.stages(lessons)):
            if stage.pieces and stage.schedule.epochs:
                with _only_changing(self.network, stage) as parameters:
                    notes.append(_StageRun(self, number, stage, parameters).finish())
            torch.manual_seed(_mixed(self.seed, number))
        with torch.no_grad():
            self.network.eval().refresh()
        self.checkpoints.discard()
        return notes


class _StageRun:
    def __init__(
        self, trainer: Trainer, number: int, stage: Stage[Any], parameters: list[nn.Parameter]
    ) -> None:
        self._trainer, self._number, self._stage = trainer, number, stage
        self._network, self._weights = trainer.network, trainer.weights
        self._schedule, self._parameters = stage.schedule, parameters
        self._label = f"Training {trainer.name} ({stage.name})"
        self._steps_in_epoch = math.ceil(len(stage.pieces) / stage.schedule.batch)
        self._steps = _step_count(stage.schedule, self._steps_in_epoch)
        self._sizes = None if stage.size is None else list(map(stage.size, stage.pieces))
        self._epoch = lru_cache(1)(self._shuffled)
        self._optimizer = _optimizer(stage, parameters)
        self._standing, self._losses = Standing(), list[float]()
        self._best: Tensors = {}

    def finish(self) -> str:
        self._resume()
        standing = self._standing
        if not standing.done:
            self._run()
        if standing.best_score is None:
            return f"Stage {self._stage.name}: {standing.step:,} steps, not validated."
        return (
            f"Stage {self._stage.name}: kept step {standing.best_step:,} of {standing.step:,}, "
            f"with {standing.best_text} on validation."
        )

    def _run(self) -> None:
        standing, schedule, saved = self._standing, self._schedule, monotonic()
        checks = {
            math.ceil(self._steps * (n + 1) / schedule.checks) for n in range(schedule.checks)
        }
        with progress(self._label, self._steps) as advance:
            advance(standing.step)
            while standing.step < self._steps and standing.checks_since_best != schedule.patience:
                self._step()
                advance(1)
                if standing.step in checks:
                    self._check()
                if monotonic() - saved >= SECONDS_BETWEEN_CHECKPOINTS:
                    self._save(optimizer=_moments(self._optimizer), best=self._best)
                    saved = monotonic()
        if self._best:
            self._weights.restore(self._best)
        standing.done = True
        self._save()

    def _step(self) -> None:
        step, schedule = self._standing.step, self._schedule
        epoch, place = divmod(step, self._steps_in_epoch)
        batch = [self._stage.pieces[piece] for piece in self._epoch(epoch)[place]]
        torch.manual_seed(_mixed(self._trainer.seed, self._number, step + 1))
        for group in self._optimizer.param_groups:
            group["lr"] = schedule.rate * group["pace"] * _rate_share(schedule, step, self._steps)
        if not self._network.training:
            self._network.train()
        with torch.autocast(self._network.device.type, torch.bfloat16, schedule.bfloat16):
            loss = self._stage.loss(batch)
        if not math.isfinite(value := loss.item()):
            self._trainer.checkpoints.discard()
            raise ShelftalkError(
                f"{self._label} diverged at step {step + 1:,}. Give that stage a lower rate."
            )
        if loss.requires_grad:
            torch.autograd.backward(loss)
            if schedule.clip:
                nn.utils.clip_grad_norm_(self._parameters, schedule.clip)
            self._optimizer.step()
            self._optimizer.zero_grad()
        self._losses.append(value)
        self._standing.step += 1

    def _shuffled(self, epoch: int) -> list[list[int]]:
        chance = np.random.default_rng([self._trainer.seed, self._number, epoch])
        return shuffled_batches(len(self._stage.pieces), self._schedule.batch, chance, self._sizes)

    def _check(self) -> None:
        standing = self._standing
        line = f"{self._label}: step {standing.step:,}, loss {np.mean(self._losses):.3f}"
        self._losses.clear()
        if self._stage.judge:
            self._network.eval()
            # The same chance at every check, so that their figures can be compared.
            torch.manual_seed(self._trainer.seed)
            with torch.no_grad():
                verdict = self._stage.judge()
            line += f"; validation {verdict.text}"
            standing.checks_since_best += 1
            if standing.best_score is None or verdict.score >= standing.best_score:
                standing.best_score, standing.best_text = verdict.score, verdict.text
                standing.best_step, standing.checks_since_best = standing.step, 0
                self._best = self._weights.copy()
        print(line, file=sys.stderr, flush=True)

    def _save(self, **groups: Tensors) -> None:
        groups["weights"] = self._weights.copy()
        self._trainer.checkpoints.write(self._number, self._standing, groups)

    def _resume(self) -> None:
        if (found := self._trainer.checkpoints.read(self._number)) is None:
            return
        self._standing, groups = found
        self._weights.restore(groups["weights"])
        self._best = groups.get("best", {})
        _restore_moments(self._optimizer, groups.get("optimizer", {}))
        print(f"{self._label}: resuming after step {self._standing.step:,}", file=sys.stderr)


@contextmanager
def _only_changing(network: Network, stage: Stage[Any]) -> Iterator[list[nn.Parameter]]:
    free = [parameter for parameter in network.parameters() if parameter.requires_grad]
    chosen = set(free if stage.parameters is None else stage.parameters)
    for parameter in free:
        parameter.requires_grad_(parameter in chosen)
    try:
        yield [parameter for parameter in free if parameter in chosen]
    finally:
        network.eval()
        for parameter in free:
            parameter.requires_grad_(True)


def _step_count(schedule: Schedule, steps_in_epoch: int) -> int:
    steps = max(math.ceil(schedule.epochs * steps_in_epoch), schedule.least_steps)
    return min(steps, schedule.most_steps or steps)


def _rate_share(schedule: Schedule, step: int, steps: int) -> float:
    rising = math.floor(schedule.warm_up * steps)
    if step < rising:
        return (step + 1) / rising
    return (steps - step) / (steps - rising) if schedule.fades else 1.0


def _optimizer(stage: Stage[Any], parameters: list[nn.Parameter]) -> torch.optim.Optimizer:
    by_pace: dict[float, list[nn.Parameter]] = {}
    for parameter in parameters:
        by_pace.setdefault(stage.paces.get(parameter, 1.0), []).append(parameter)
    groups = [{"params": members, "pace": pace} for pace, members in by_pace.items()]
    return torch.optim.AdamW(groups, weight_decay=stage.schedule.weight_decay, fused=True)


def _moments(optimizer: torch.optim.Optimizer) -> Tensors:
    states = optimizer.state_dict()["state"]
    return {f"{place}.{name}": one for place in states for name, one in states[place].items()}


def _restore_moments(optimizer: torch.optim.Optimizer, moments: Tensors) -> None:
    states: dict[int, dict[str, torch.Tensor]] = {}
    for key, tensor in moments.items():
        place, _, name = key.partition(".")
        states.setdefault(int(place), {})[name] = tensor
    optimizer.load_state_dict({**optimizer.state_dict(), "state": states})


def _mixed(*numbers: int) -> int:
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])
