"""The table of method names. A method's module is imported only when it is asked for."""

import pkgutil
from typing import TYPE_CHECKING, Any, Protocol, cast

from pydantic import BaseModel

from shelftalk.dialogue import Learner, Ranker, Recommender
from shelftalk.errors import ShelftalkError

if TYPE_CHECKING:
    from shelftalk.retrieval import Index

ENTRY_POINT_GROUP = "shelftalk.methods"

_BUILT_IN = {
    "dreams": "shelftalk.methods.dreams.recommender:Dreams",
    "dreams-paper": "shelftalk.methods.dreams_paper.recommender:DreamsPaper",
    "dreams-ea": "shelftalk.methods.dreams_ea.recommender:DreamsEa",
    "intercrs": "shelftalk.methods.agents.intercrs.recommender:InterCrs",
    "ra-crs": "shelftalk.methods.agents.ra_crs.recommender:RaCrs",
    "chatcrs": "shelftalk.methods.agents.chatcrs.recommender:ChatCrs",
    "macrs": "shelftalk.methods.agents.macrs.recommender:Macrs",
    "pc-crs": "shelftalk.methods.agents.pc_crs.recommender:PcCrs",
    "sapient-llm": "shelftalk.methods.agents.sapient.recommender:SapientLlm",
    "t-epl": "shelftalk.methods.agents.t_epl.recommender:TEpl",
    "zero-shot": "shelftalk.methods.zero_shot.recommender:ZeroShot",
    "reprompt": "shelftalk.methods.reprompt.recommender:Reprompt",
    "always-recommend": "shelftalk.methods.baselines.policies:AlwaysRecommend",
    "always-follow-up": "shelftalk.methods.baselines.policies:AlwaysFollowUp",
    "fixed-order": "shelftalk.methods.baselines.policies:FixedOrder",
    "greedy": "shelftalk.methods.baselines.policies:Greedy",
    "naive": "shelftalk.methods.baselines.naive:Naive",
    "random": "shelftalk.methods.baselines.chance:Random",
    "popularity": "shelftalk.methods.baselines.popularity:Popularity",
    "ease": "shelftalk.methods.baselines.ease:Ease",
    "bm25": "shelftalk.methods.baselines.bm25:Bm25",
    "dense": "shelftalk.methods.baselines.dense:Dense",
    "hybrid": "shelftalk.methods.hybrid.ranker:Hybrid",
    "kbrd": "shelftalk.methods.neural.kbrd.method:Kbrd",
    "kgsf": "shelftalk.methods.neural.kgsf.method:Kgsf",
    "unicrs": "shelftalk.methods.neural.unicrs.method:UniCrs",
    "ecr": "shelftalk.methods.neural.ecr.method:Ecr",
    "mese": "shelftalk.methods.neural.mese.method:Mese",
    "pecrs": "shelftalk.methods.neural.pecrs.method:Pecrs",
    "reficr": "shelftalk.methods.neural.reficr.method:ReFicr",
    "barcor": "shelftalk.methods.neural.barcor.method:Barcor",
    "nmf-item": "shelftalk.methods.nmf.rankers:NmfItem",
    "nmf-user": "shelftalk.methods.nmf.rankers:NmfUser",
    "taste": "shelftalk.methods.taste.ranker:Taste",
}


class Method(Protocol):
    """A recommender's or ranker's class: it declares its options, and is built over an index.

    It may set `needs_encoder` to False, and `needs_index` too, to be spared loading them. One
    that sets `llm` to "optional" or "required" is also given the keyword argument `llm`. A learner
    that sets `needs_users` to True is given simulated users to practise on, and one that
    sets `needs_validation` to False is given no validation dialogues.

    Where there are ratings, one that sets `takes_ratings` to True gets them: a learner in `fit`,
    any other as the keyword argument `ratings`. One that names a ranker as its `rated_scorer` gets
    that, trained on them, as `scorer`.
    """

    Config: type[BaseModel]

    def __call__(
        self, index: "Index | None", config: Any, seed: int, /, **given: Any
    ) -> Recommender | Ranker: ...


def find_method(name: str) -> Method:
    """The class for a built-in name, an installed plug-in's name or `package.module:Class`."""
    if is_source_file(name):
        raise ShelftalkError(
            f"{name} names a file. Name a method as module:Class, without .py, and put the "
            "file's folder on PYTHONPATH."
        )
    address = name if ":" in name else _BUILT_IN.get(name) or _plug_ins().get(name)
    if address is None:
        raise ShelftalkError(
            f"There is no method named {name!r}. Choose from {', '.join(method_names())}, "
            "name your own as package.module:Class, or give a folder that `shelftalk train` wrote."
        )
    try:
        found = pkgutil.resolve_name(address)
    except (ImportError, AttributeError, ValueError) as error:
        raise ShelftalkError(
            f"Cannot load the method {name!r}: {error}. Check the spelling "
            "(package.module:Class), and that it is installed or on PYTHONPATH."
        ) from error
    if not _is_method(found):
        raise ShelftalkError(
            f"{name!r} is not a method. It must be a class that is built as Class(index, config, "
            "seed), with a pydantic model as its Config attribute and a reply or rank method."
        )
    # Taken for one that does not learn, it would be scored untrained.
    if hasattr(found, "fit") and not issubclass(found, Learner):
        raise ShelftalkError(
            f"{name!r} has fit(), so it needs save(folder) and load(folder) too. Add them."
        )
    return cast(Method, found)


def is_source_file(name: str) -> bool:
    return name.endswith(".py") or ".py:" in name


def method_names() -> list[str]:
    return [*_BUILT_IN, *sorted(_plug_ins().keys() - _BUILT_IN.keys())]


def needs_index(method: Method) -> bool:
    return bool(getattr(method, "needs_index", True))


def needs_encoder(method: Method) -> bool:
    return needs_index(method) and bool(getattr(method, "needs_encoder", True))


def needs_users(method: Method) -> bool:
    return bool(getattr(method, "needs_users", False))


def needs_validation(method: Method) -> bool:
    return bool(getattr(method, "needs_validation", True))


def takes_ratings(method: Method) -> bool:
    return bool(getattr(method, "takes_ratings", False))


def rated_scorer(method: Method) -> str | None:
    return getattr(method, "rated_scorer", None)


def takes_llm(method: Method) -> bool:
    return getattr(method, "llm", None) in ("optional", "required")


def needs_llm(method: Method) -> bool:
    return getattr(method, "llm", None) == "required"


def _plug_ins() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def _is_method(found: object) -> bool:
    config = getattr(found, "Config", None)
    configurable = isinstance(config, type) and issubclass(config, BaseModel)
    return configurable and isinstance(found, type) and issubclass(found, Recommender | Ranker)
