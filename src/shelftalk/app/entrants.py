"""The methods that a user entered in a run, each with its name and its options."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from shelftalk.app.config import option_value
from shelftalk.app.recipe import Recipe
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import Entry, method_folder
from shelftalk.methods.registry import is_source_file, method_names, needs_encoder, takes_llm
from shelftalk.retrieval import Encoder, load_encoder
from shelftalk.storage import digest

_OPTIONS = re.compile(r"@(?=[\w.]+=)")
_NEXT_KEY = re.compile(r",(?=[\w.]+=)")


class Entrant(NamedTuple):
    source: str
    """A method's name, a trained folder or a predictions file."""
    options: Mapping[str, object]


def is_path(source: str) -> bool:
    """A method's name wins over a file or folder of that name, which is reached as ./name."""
    looks_so = source.endswith((".jsonl", ".json")) or "/" in source or os.sep in source
    if source in method_names() or is_source_file(source):
        return False
    return looks_so or os.path.exists(source)  # noqa: PTH110


def is_predictions(source: str) -> bool:
    return is_path(source) and not Path(source).is_dir()


def require_llm_user(methods: Sequence[str]) -> None:
    """In a comparison, the model goes to the methods that take one."""
    sources = [split_method(text)[0] for text in methods]
    if not any(not is_predictions(one) and takes_llm(Recipe.of(one, 0).method) for one in sources):
        raise ShelftalkError(f"No language model is used by {', '.join(methods)}. Leave out --llm.")


def split_method(text: str) -> tuple[str, dict[str, object]]:
    """`dreams@list_size=5,ablation=none` as the method and its own options."""
    if os.path.exists(text):  # noqa: PTH110
        return text, {}
    # A folder's path may hold an @ too.
    start = _OPTIONS.search(text) or (None if is_path(text) else re.search("@", text))
    if start is None:
        return text, {}
    source = text[: start.start()]
    pairs = [part.partition("=") for part in _NEXT_KEY.split(text[start.end() :])]
    if not all(key and value for key, _, value in pairs):
        raise ShelftalkError(
            f"Cannot read --method {text}. Write it as {source}@KEY=VALUE,KEY=VALUE."
        )
    return source, {key.strip(): option_value(value.strip()) for key, _, value in pairs}


def read_entrants(methods: Sequence[str], options: Mapping[str, object]) -> dict[str, Entrant]:
    """By name."""
    written = {text: split_method(text) for text in methods}
    bare = short_names(source for source, _ in written.values())
    routed = route_options(options, list(dict.fromkeys(bare.values())))
    entrants: dict[str, Entrant] = {}
    for text, (source, own) in written.items():
        name = bare[source] + text.removeprefix(source)
        entrants.setdefault(name, Entrant(source, routed[bare[source]] | own))
    require_own_folders(list(entrants))
    return entrants


def short_names(sources: Iterable[str]) -> dict[str, str]:
    """A path goes by its last part, or by as many as it takes to tell it from the others."""
    # Not resolved: a link goes by its own name.
    paths = {
        source: Path(os.path.abspath(source)).parts if is_path(source) else (source,)  # noqa: PTH100
        for source in sources
    }
    return {source: _shortest_name(whole, set(paths.values())) for source, whole in paths.items()}


def require_own_folders(names: Sequence[str]) -> None:
    folders = Counter(method_folder(Path(), name).name.casefold() for name in names)
    if len(folders) < len(names):
        raise ShelftalkError(
            f"Two methods would share the folder {folders.most_common(1)[0][0]}. Rename one."
        )


def route_options(
    options: Mapping[str, object], names: Sequence[str]
) -> dict[str, dict[str, object]]:
    """By method. A key starts with its method's name, which may be left out if there is one."""
    routed: dict[str, dict[str, object]] = {name: {} for name in names}
    for key, value in options.items():
        if owners := [name for name in names if key.startswith(f"{name}.")]:
            owner = max(owners, key=len)
            routed[owner][key.removeprefix(f"{owner}.")] = value
        elif len(names) == 1:
            routed[names[0]][key] = value
        else:
            raise ShelftalkError(
                f"--set {key} does not say which method it is for. "
                f"Write METHOD.KEY=VALUE, where METHOD is one of {', '.join(names)}."
            )
    return routed


def enter(
    name: str,
    recipe: Recipe,
    seeds: Sequence[int],
    encoder: str | Encoder | None,
    hosted: bool = False,
    rated: bool = False,
) -> tuple[Entry, Encoder | None]:
    """A method's entry, and the encoder that it will use. A trained folder has its own seed.

    A ranker that is `hosted` by DREAMS depends on the encoder even if it uses none itself. A
    `rated` method is given users' ratings.
    """
    asked = recipe.encoder(encoder) if hosted or needs_encoder(recipe.method) else None
    used = load_encoder(asked) if isinstance(asked, str) else asked
    source = {} if used is None else {"encoder": used.name}
    if recipe.llm:
        source["llm"] = recipe.llm.name
    if recipe.spares_validation:
        source["validation"] = "held out"
    if recipe.saved:
        source["model"] = digest(*recipe.saved.manifest.files.values())
        seeds = [recipe.seed]
    if (method := recipe.saved.manifest.method if recipe.saved else recipe.name) != name:
        source["method"] = method
    return Entry(name, recipe.options, seeds, source, recipe.code(hosted, rated)), used


def _shortest_name(whole: tuple[str, ...], every: Collection[tuple[str, ...]]) -> str:
    length = 1
    while length < len(whole) and sum(one[-length:] == whole[-length:] for one in every) > 1:
        length += 1
    return "/".join(whole[-length:])
