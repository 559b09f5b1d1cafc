"""The world in which the catalogue plays the user, so that an imagined turn takes microseconds."""

from collections.abc import Mapping

from shelftalk.dialogue import Action
from shelftalk.methods.dreams.search.belief import Belief
from shelftalk.methods.dreams.search.bits import Bits, best, bits_of, ranks_of, top
from shelftalk.methods.dreams.search.config import SearchConfig
from shelftalk.methods.dreams.search.moves import (
    MAX_QUESTIONS_IN_A_ROW,
    SECOND_CHOICE,
    GreedyRule,
    Move,
    State,
    list_is_due,
)
from shelftalk.methods.dreams.search.questions import Question, opening_question
from shelftalk.methods.dreams.search.reflection import Doubt
from shelftalk.methods.dreams.search.rewards import Outcome, Rewards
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
        may_invite = situation.may_invite and config.more_chance > 0
        self.start = State(
            top(size), 0, situation.questions_in_a_row, situation.informed, 0, may_invite
        )
        self._situation = situation
        self._questions = questions
        self._config = config
        self._list_size = situation.list_size
        self._doubt = doubt
        self._doubted = bits_of(doubt.ranks, size) if doubt else 0
        self._users = Audience(belief, questions, config, seed)
        self._rule = GreedyRule(questions, situation.list_size, belief.total / size, config)
        self._rollout_moves: dict[tuple[int, int, int, bool, bool], Move] = {}
        # A real conversation may outlast an imagined user, so the search never plans for its end.
        self._horizon = max(config.patience - situation.turn, config.depth + 1)
        self._paging = _paging_values(config.rewards, self._horizon)
        self._list_is_due = list_is_due(situation, belief, config)

    def priors(self, state: State) -> Mapping[Move, float]:
        if state.turn == 0:
            return _likeliest(self._first_moves(), self._config.breadth)
        return _likeliest(self._later_moves(state), _INNER_BREADTH)

    def rollout_move(self, state: State) -> Move:
        live, asked, in_a_row, informed, _, may_invite = state
        key = (live.bit_count(), asked, in_a_row, informed, may_invite)
        move = self._rollout_moves.get(key)
        if move is None:
            weights = self._later_moves(state)
            move = self._rollout_moves[key] = max(weights, key=weights.__getitem__)
        return move

    def step(self, state: State, move: Move, user: int) -> tuple[State, Outcome]:
        live, asked, in_a_row, informed, turn, may_invite = state
        person = self._users[user]
        retrieve, attitude, cost, answer = 0.0, 0.0, 1.0, 0
        if move.question is not None:
            asked, answer = asked | 1 << move.question, person.answers[move.question]
        if move.action is Action.RECOMMEND:
            shown = self._listed(live, move)
            if self._accepts(person, state, shown):
                return state, _ACCEPTED
            retrieve, attitude = float(shown & -shown & person.fitting != 0), _REJECTED.attitude
            cost += _FOLLOW_UP_COST * (move.question is not None)
            live, in_a_row = live ^ shown, 0
            if person.forthcoming >> turn & 1:
                asked, reason = person.volunteers(asked)
                live, informed = (live & reason, True) if reason else (live, informed)
        elif move.action is Action.ASK:
            in_a_row += 1
            if move.question is None:
                asked, answer = person.volunteers(asked)
                answer, may_invite = answer or person.afterthought, bool(answer)
                in_a_row = MAX_QUESTIONS_IN_A_ROW  # A list must follow an open question.
        elif person.persuadable:
            return state, _ACCEPTED
        if answer:
            live, informed = live & answer, True
        outcome = Outcome(float(answer != 0), retrieve, attitude, cost)
        return State(live, asked, in_a_row, informed, turn + 1, may_invite), outcome

    def leaf_value(self, state: State, user: int) -> float:
        """The return from showing list after list until the user accepts or gives up."""
        person, live = self._users[user], state.live
        if live & person.target:
            ahead = (live & (person.target - 1)).bit_count()
        else:
            ahead = int((live & person.others).bit_count() * person.crowding)
        turns_left = max(0, self._horizon - state.turn)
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
        if person.target:
            return bool(shown & person.target)
        return (state.live & person.others).bit_count() * person.crowding < self._list_size

    def _later_moves(self, state: State) -> dict[Move, float]:
        return self._rule.weights(state, self._rule.gains(state), self._rule.lists_now(state))

    def _first_moves(self) -> dict[Move, float]:
        """The rule's moves as far as the situation permits, with explaining and reflecting."""
        gains = self._rule.gains(self.start)
        opening = opening_question(self._questions, self._config)
        if not self.start.informed and opening in gains:
            gains = {opening: gains[opening]}
        weights = self._rule.weights(self.start, gains, self._list_is_due)
        weights = {move: weight for move, weight in weights.items() if self._permits(move)}
        if not self.start.informed and not self._list_is_due:
            # Whatever it may save, a list for someone who has said nothing is a shot in the dark.
            weights = {m: w for m, w in weights.items() if m.action is Action.ASK} or weights
        weights = self._with_reflection(weights or {Move(Action.RECOMMEND): SECOND_CHOICE})
        if self._situation.hesitant:
            weights[Move(Action.EXPLAIN)] = max(weights.values()) / SECOND_CHOICE
        return weights

    def _permits(self, move: Move) -> bool:
        situation = self._situation
        if move.action is Action.ASK:
            return situation.may_ask and not situation.requested
        return situation.may_recommend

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


def _paging_values(rewards: Rewards, horizon: int) -> list[float]:
    """By the number of lists that are rejected first, the return from paging to an acceptance."""
    values = [rewards.of(_ACCEPTED)]
    for _ in range(horizon):
        values.append(rewards.of(_REJECTED) + rewards.discount * values[-1])
    return values
