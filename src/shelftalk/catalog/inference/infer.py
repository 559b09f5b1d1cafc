"""Deciding each column's role from its name, its values, the other columns and the settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.hints import Kind, load_hints
from shelftalk.catalog.inference.kinds import kind_of, looks_like_id, measure_of
from shelftalk.catalog.inference.naming import label_of, noun_of, plural_noun
from shelftalk.catalog.inference.notation import read_notations
from shelftalk.catalog.inference.pricing import read_prices
from shelftalk.catalog.inference.profile import MOST, Profile
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.table import Table, report
from shelftalk.catalog.titles import split_year
from shelftalk.errors import ShelftalkError

Kinds = Mapping[Profile, Kind]

_KINDS_BY_ROLE = {
    Role.FACET: (Kind.FACET, Kind.PEOPLE, Kind.DIGITS, Kind.SIZE),
    Role.NUMBER: (Kind.PRICE, Kind.COST, Kind.YEAR, Kind.RATING, Kind.MINUTES, Kind.QUANTITY),
    Role.TEXT: (Kind.DESCRIPTION, Kind.TEXT, Kind.ALIAS),
    Role.IMAGE: (Kind.IMAGE,),
    Role.LINK: (Kind.LINK,),
}
_ROLES = {kind: role for role, kinds in _KINDS_BY_ROLE.items() for kind in kinds}

# How well a column of each kind serves as the title when no name says so; other kinds get -3.
_TITLE_FITNESS = {Kind.ALIAS: 1, Kind.TEXT: 0, Kind.FACET: 0, Kind.PEOPLE: -0.3, Kind.CODE: -1.5}
_NEVER_TITLES = (Kind.PRIVATE, Kind.COST, Kind.STOCK)
_LONGEST_TITLE = 9
_SHORTEST_DESCRIPTION = 4
_UNRANKED = 1000


def infer_layout(table: Table, name: str, settings: Settings) -> Layout:
    settings = _with_currency(settings, table)
    profiles = [Profile(n, cells, table.units.get(n, "")) for n, cells in table.columns.items()]
    kinds = {column: kind_of(column) for column in profiles}
    price, buying = read_prices(kinds, settings)
    # Where the settings show such a column after all, it is still a price.
    roles = _roles(kinds | dict.fromkeys(buying, Kind.PRIVATE), settings)
    measures = {
        column: _measure(column, kinds[column], roles[column], settings) for column in kinds
    }
    mains = _main_columns(kinds, roles, measures) | {price}
    columns = [
        _describe(column, kinds[column], roles[column], measures[column], column in mains, settings)
        for column in profiles
    ]
    numeric = {c: measures[c] for c in profiles if roles[c] in (Role.NUMBER, Role.POPULARITY)}
    readings = read_notations(numeric, settings.decimal, table)
    columns = [
        replace(column, notation=readings[profile].notation) if profile in readings else column
        for profile, column in zip(profiles, columns, strict=True)
    ]
    columns += _year_from_titles(roles, columns)
    noun = settings.noun or noun_of(name, columns)
    warnings = _id_warnings(kinds, roles, table, settings)
    warnings += [warning for reading in readings.values() for warning in reading.warnings]
    return Layout(tuple(columns), noun, settings.plural or plural_noun(noun), tuple(warnings))


def _roles(kinds: Kinds, settings: Settings) -> dict[Profile, Role]:
    given = {column: Role.NUMBER for column in kinds if column.name in settings.measures}
    given |= {column: Role.FACET for column in kinds if settings.separators.get(column.name)}
    given |= {
        column: settings.roles[column.name] for column in kinds if column.name in settings.roles
    }
    choosers = {Role.TITLE: _title, Role.ID: _id, Role.POPULARITY: _popularity}
    for role, choose in choosers.items():
        free = {column: kind for column, kind in kinds.items() if column not in given}
        if role not in given.values() and (chosen := choose(free, kinds)):
            given[chosen] = role
    return {c: given.get(c) or _ROLES.get(kind, Role.IGNORED) for c, kind in kinds.items()}


def _title(free: Kinds, kinds: Kinds) -> Profile:
    positions = {column: position for position, column in enumerate(kinds)}
    candidates = [column for column in free if column.sample and free[column] not in _NEVER_TITLES]
    if not candidates:
        raise ShelftalkError(
            "No column is left to be the title. In the settings, give one the role 'title'."
        )
    return max(candidates, key=lambda c: _title_score(c, free[c]) - 0.1 * min(positions[c], 5))


def _title_score(column: Profile, kind: Kind) -> float:
    """Titles are named as such, filled, mostly distinct, and neither lists nor prose."""
    header, score = column.header, 2 * column.filled * column.distinct
    others = {hint.kind for hint in header.hints} - {Kind.TITLE, Kind.CAPTION}
    if len(header.words) == 1 and (rank := header.rank(Kind.TITLE)) is not None:
        return score + 4 + (rank == 0) / 2
    is_plain = kind in _TITLE_FITNESS
    if header.suggests(Kind.TITLE) and is_plain and (not others or header.suggests(Kind.CAPTION)):
        return score + 3 - bool(others) / 2
    if header.suggests(Kind.CAPTION) and is_plain and len(header.words) == 1:
        return score + 2
    score += -1 if kind is Kind.DESCRIPTION else _TITLE_FITNESS.get(kind, -3)
    is_named_otherwise = bool(others - {Kind.ALIAS})
    is_prose = column.length > _LONGEST_TITLE or column.has_sentences
    # Of two columns that could be either, the wordier is the title and the other a facet.
    score += 0.15 * min(column.length, 3)
    return score - is_named_otherwise - is_prose - column.is_list / 2


def _id(free: Kinds, kinds: Kinds) -> Profile | None:
    """The first id-like column that is unique. One that is named as an id beats any that is not."""
    first = next(iter(kinds))
    unnamed = (
        column
        for column, kind in free.items()
        if kind is Kind.CODE
        or (
            kind is Kind.QUANTITY
            and not column.header.hints
            and looks_like_id(column, column is first)
        )
    )
    named = (column for column, kind in free.items() if kind is Kind.ID)
    return next((c for group in (named, unnamed) for c in group if c.is_unique), None)


def _popularity(free: Kinds, _: Kinds) -> Profile | None:
    return _best((column for column in free if free[column] is Kind.POPULARITY), Kind.POPULARITY)


def _best(columns: Iterable[Profile], *kinds: Kind) -> Profile | None:
    """Of columns of one kind, the one that is filled and most plainly named."""

    def order(column: Profile) -> tuple[bool, int, bool, int]:
        rank, parts = column.header.rank(*kinds), column.header.words
        rank = _UNRANKED if rank is None else rank
        return column.filled < 1 / 2, rank, "total" not in parts, len(parts) != 1

    return min(columns, key=order, default=None)


def _measure(column: Profile, kind: Kind, role: Role, settings: Settings) -> Measure:
    if role is Role.NUMBER:
        return settings.measures.get(column.name) or measure_of(column, kind)
    return Measure.POPULARITY if role is Role.POPULARITY else Measure.OTHER


def _main_columns(
    kinds: Kinds, roles: Mapping[Profile, Role], measures: Mapping[Profile, Measure]
) -> set[Profile | None]:
    """The description, and the column that stands for each measure but the price."""
    mains = {
        _best((column for column in kinds if measures[column] is measure), Kind(measure))
        for measure in Measure
        if measure not in (Measure.OTHER, Measure.PRICE)
    }
    texts = [c for c in kinds if roles[c] is Role.TEXT and kinds[c] is not Kind.ALIAS]
    named = _best((c for c in texts if kinds[c] is Kind.DESCRIPTION), Kind.DESCRIPTION)
    prose = [column for column in texts if column.length >= _SHORTEST_DESCRIPTION]
    return mains | {named or max(prose, key=lambda c: c.length * c.filled, default=None)}


def _describe(
    column: Profile, kind: Kind, role: Role, measure: Measure, main: bool, settings: Settings
) -> Column:
    name, is_facet = column.name, role is Role.FACET
    if role is Role.ID and not column.is_unique:
        raise ShelftalkError(
            f"The column {name!r} cannot be the id, as some of its cells are empty or repeated. "
            "Mend them, or give the role 'id' to another column."
        )
    if measure is Measure.RATING and not main and name not in settings.measures:
        # Otherwise replies would say "rated 5.7; rated 54", and not whose rating each is.
        measure = Measure.OTHER
    return Column(
        name,
        role,
        settings.labels.get(name) or label_of(column, role, measure if main else None),
        measure,
        unit=_unit(column, measure, settings) if role is Role.NUMBER else "",
        separator=settings.separators.get(name, column.separator) if is_facet else "",
        people=is_facet and kind is Kind.PEOPLE,
        flag=is_facet and column.is_flag,
        main=main,
        alias=role is Role.TEXT and kind is Kind.ALIAS,
    )


def _with_currency(settings: Settings, table: Table) -> Settings:
    """Unless it is set, the currency is the one that a `currency` column gives throughout."""
    named = set(table.columns.get("currency", ())) - {""}
    if settings.currency or len(named) != 1:
        return settings
    return settings.model_copy(update={"currency": named.pop()})


def _unit(column: Profile, measure: Measure, settings: Settings) -> str:
    if measure is Measure.PRICE and settings.currency:
        return load_hints().units.get(settings.currency.lower(), settings.currency)
    if measure is Measure.MINUTES:
        return "min"
    # A rating's scale, such as "/5", is for converting and not for showing.
    return "" if column.unit.startswith("/") else column.unit


def _year_from_titles(roles: Mapping[Profile, Role], columns: Sequence[Column]) -> list[Column]:
    if any(column.measure is Measure.YEAR or column.name == "year" for column in columns):
        return []
    titles = next(column.cells for column, role in roles.items() if role is Role.TITLE)
    if not any(split_year(title)[1] for title in titles):
        return []
    return [Column("year", Role.NUMBER, "year", Measure.YEAR, main=True, derived=True)]


def _id_warnings(
    kinds: Kinds, roles: Mapping[Profile, Role], table: Table, settings: Settings
) -> list[str]:
    """Why row numbers are the ids, if a column looked meant for that."""
    meant = [
        column
        for column, kind in kinds.items()
        if kind is Kind.ID and column.distinct >= MOST and column.name not in settings.roles
    ]
    if not meant or Role.ID in roles.values():
        return []
    first_lines = dict(zip(reversed(meant[0].cells), reversed(table.lines), strict=True))
    cells = zip(meant[0].cells, table.lines, strict=True)
    faults = [line for cell, line in cells if not cell or first_lines[cell] != line]
    return report(faults, f"had an empty or repeated {meant[0].name!r}, so ids are row numbers")
