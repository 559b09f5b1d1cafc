import ir_measures
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ir_measures import RR, R, nDCG

from shelftalk.evaluation.metrics import hit_places, ndcg, recall, reciprocal_rank

IDS = st.integers(0, 70).map(str)


@given(st.lists(IDS, min_size=1, max_size=50, unique=True), st.sets(IDS, min_size=1, max_size=15))
def test_metrics_agree_with_ir_measures(ranking, targets):
    places = hit_places(ranking, targets)
    ours = {
        RR: reciprocal_rank(places),
        **{R @ k: recall(places, len(targets), k) for k in (1, 10, 50)},
        **{nDCG @ k: ndcg(places, len(targets), k) for k in (10, 50)},
    }
    run = {"q": {item: -float(place) for place, item in enumerate(ranking)}}
    theirs = ir_measures.calc_aggregate(list(ours), {"q": dict.fromkeys(targets, 1)}, run)
    assert ours == pytest.approx(theirs)
