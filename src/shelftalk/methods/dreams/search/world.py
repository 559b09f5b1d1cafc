"""The world in which the catalogue plays the user, so that an imagined turn takes microseconds."""

from collections.abc import Mapping

from shelftalk.dialogue import Action
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits, best, bits_of, ranks_of, top
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.moves import SECOND_CHOICE, GreedyRule, Move, State
from shelftalk.methods.dreams.search.questions import Question, opening_question
from shelftalk.methods.dreams.search.reflection import Doubt
from shelftalk.methods.dreams.search.rewards import Outcome
from shelftalk.methods.dreams.search.situation import Situation
from shelftalk.methods.dreams.search.users import Audience, User

_FOLLOW_UP_COST = 0.05
# Below the root, visits are too few to tell more moves apart.
_INNER_BREADTH = 2
_ACCEPTED = Outcome(retrieve=1.0, accepted=True)
_REJECTED = Outcome(attitude=-1.0)


class CatalogWorld:
    """A `World` for one decision."""

    def __init__(
        self,
        situation: Situation,
        belief: Belief,
        questions: list[Question],
        doubt: Doubt | None,
        config: SearchConfig,
        seed: int,
    ) -> None:
        size = len(belief.rows)
        self.start = State(top(size), 0, situation.questions_in_a_row, situation.informed, 0)
        self._situation = situation
        self._questions = questions
        self._config = config
        self._list_size = situation.list_size
        self._doubt = doubt
        self._doubted = bits_of(doubt.ranks, size) if doubt else 0
        self._users = Audience(belief, questions, config, seed)
        self._rule = GreedyRule(questions, situation.list_size, belief.total / size, config)
        self._rollout_moves: dict[tuple[int, int, int, bool], Move] = {}
        self._paging = _paging_values(config)

    def priors(self, state: State) -> Mapping[Move, float]:
        if state.turn == 0:
            return _likeliest(self._first_moves(), self._config.breadth)
        return _likeliest(self._rule.weights(state, self._rule.gains(state)), _INNER_BREADTH)

    def rollout_move(self, state: State) -> Move:
        key = (state.live.bit_count(), state.asked, state.questions_in_a_row, state.informed)
        move = self._rollout_moves.get(key)
        if move is None:
            weights = self._rule.weights(state, self._rule.gains(state))
            move = self._rollout_moves[key] = max(weights, key=weights.__getitem__)
        return move

    def step(self, state: State, move: Move, user: int) -> tuple[State, Outcome]:
        live, asked, in_a_row, informed, turn = state
        person = self._users[user]
        retrieve, attitude, cost = 0.0, 0.0, 1.0
        if move.action is Action.RECOMMEND:
            shown = self._listed(live, move)
            if self._accepts(person, state, shown):
                return state, _ACCEPTED
            retrieve, attitude = float(shown & -shown & person.fitting != 0), _REJECTED.attitude
            cost += _FOLLOW_UP_COST * (move.question is not None)
            live, in_a_row = live ^ shown, 0
        elif move.action is Action.ASK:
            attitude, in_a_row = -self._config.impatience * informed, in_a_row + 1
        elif person.persuadable:
            return state, _ACCEPTED
        answer = 0
        if move.question is not None:
            asked |= 1 << move.question
            if answer := person.answers[move.question]:
                live, informed = live & answer, True
        outcome = Outcome(float(answer != 0), retrieve, attitude, cost)
        return State(live, asked, in_a_row, informed, turn + 1), outcome

    def leaf_value(self, state: State, user: int) -> float:
        """The return from showing list after list until the user accepts or gives up."""
        person, live = self._users[user], state.live
        accepted = live & (person.pleasing if state.informed else person.target)
        if accepted:
            ahead = (live & ((accepted & -accepted) - 1)).bit_count()
        else:
            ahead = int((live & person.others).bit_count() * person.crowding)
        turns_left = max(0, self._config.patience - state.turn)
        return self._paging[min(ahead // self._list_size, turns_left)]

    def shown(self, move: Move) -> list[int]:
        """The ranks of the candidates that a first move shows, in the order shown."""
        if move.action is not Action.RECOMMEND:
            return []
        listed = self._listed(self.start.live, move)
        last = listed & self._doubted if move.reflects else 0
        return ranks_of(listed ^ last) + ranks_of(last)

    def _listed(self, live: Bits, move: Move) -> Bits:
        """After reflection, doubted candidates only fill gaps."""
        if not move.reflects:
            return best(live, self._list_size)
        clear = best(live & ~self._doubted, self._list_size)
        return clear | best(live & self._doubted, self._list_size - clear.bit_count())

    def _accepts(self, person: User, state: State, shown: Bits) -> bool:
        if shown & (person.pleasing if state.informed else person.target):
            return True
        if person.target:
            return False
        return (state.live & person.others).bit_count() * person.crowding < self._list_size

    def _first_moves(self) -> dict[Move, float]:
        """The rule's moves as far as the situation permits, with explaining and reflecting."""
        gains = self._rule.gains(self.start)
        opening = opening_question(self._questions, self._config)
        if not self.start.informed and opening in gains:
            gains = {opening: gains[opening]}
        weights = self._rule.weights(self.start, gains)
        if not self._situation.may_follow_up:
            lists = (weight for move, weight in weights.items() if move.action is Action.RECOMMEND)
            weights[Move(Action.RECOMMEND)] = max(lists)
        weights = {move: weight for move, weight in weights.items() if self._permits(move)}
        weights = self._with_reflection(weights or {Move(Action.RECOMMEND): SECOND_CHOICE})
        if self._situation.hesitant:
            weights[Move(Action.EXPLAIN)] = max(weights.values()) / SECOND_CHOICE
        return weights

    def _permits(self, move: Move) -> bool:
        situation = self._situation
        if move.action is Action.ASK:
            return situation.may_ask
        return situation.may_recommend and (move.question is None or situation.may_follow_up)

    def _with_reflection(self, weights: dict[Move, float]) -> dict[Move, float]:
        """Reflection leads to a list without the doubted value, or to a question on its column."""
        if self._doubt is None:
            return weights
        moves: dict[Move, float] = {}
        for move, weight in weights.items():
            reflective = move._replace(reflects=True)
            if move.action is Action.RECOMMEND:
                moves |= {reflective: weight, move: weight * SECOND_CHOICE}
            elif self._column(move) == self._doubt.value.column:
                moves[reflective] = weight
            else:
                moves[move] = weight
        return moves

    def _column(self, move: Move) -> str | None:
        return None if move.question is None else self._questions[move.question].column


def _likeliest(weights: Mapping[Move, float], count: int) -> dict[Move, float]:
    kept = sorted(weights, key=lambda move: -weights[move])[:count]
    total = sum(weights[move] for move in kept)
    return {move: weights[move] / total for move in kept}


def _paging_values(config: SearchConfig) -> list[float]:
    """By the number of lists that are rejected first, the return from paging to an acceptance."""
    rewards = config.rewards
    values = [rewards.of(_ACCEPTED)]
    for _ in range(config.patience):
        values.append(rewards.of(_REJECTED) + rewards.discount * values[-1])
    return values
