"""A catalogue: items in rows, over read-only typed columns."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.columns import Facet, Measure, Number, Role, Text
from shelftalk.catalog.item_keys import ItemKeys
from shelftalk.catalog.layout import Layout
from shelftalk.catalog.outline import Outline
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.catalog.typed import open_columns
from shelftalk.catalog.variant_arrays import open_variants, variants_ignoring
from shelftalk.catalog.variants import Offer, Variants, offer_of
from shelftalk.dialogue import Cell, Item
from shelftalk.preferences import ItemRef
from shelftalk.storage import Arrays, digest, nest, part

_TOTAL_TIME = "total time"


class Catalog:
    """Made by `read_catalog`. It never changes, so threads can share it."""

    def __init__(
        self, name: str, fingerprint: str, arrays: Arrays, synonyms: Mapping[str, str]
    ) -> None:
        self._arrays = arrays
        self._layout = layout = Layout.unpack(arrays["layout"])
        self._id_rows = Lookup(**part("id_rows", arrays))
        self._keys = ItemKeys(arrays)
        facets, numbers, texts = open_columns(layout, arrays)

        self.name = name
        self.fingerprint = fingerprint
        """Changes with the content, the settings and this package, so it can key a cache."""
        self.noun, self.plural, self.warnings = layout.noun, layout.plural, layout.warnings
        self.hides_sold_out = layout.hides_sold_out
        self.synonyms = synonyms
        """From a user's phrase to a facet value."""
        self.ids = Strings(**part("ids", arrays))
        self.titles = Strings(**part("titles", arrays))
        self.other_titles = tuple(texts[c.name].values for c in layout.columns if c.alias)
        """Columns such as `original_title`, which items can be found by."""
        self.roles: Mapping[str, Role] = {c.name: c.role for c in layout.columns if not c.derived}
        self.unvetted = tuple(c.name for c in compress(layout.columns, arrays["unvetted"]))
        """The columns that are not known to be public, which `published` leaves out."""
        self.withheld: tuple[str, ...] = ()
        """The columns that are ignored only because this is the published catalogue."""
        self.facets: Mapping[str, Facet] = facets
        self.numbers: Mapping[str, Number] = {**numbers, **_total_time(numbers)}
        self.texts: Mapping[str, Text] = texts
        self.variants: Variants | None = open_variants(part("variants", arrays))
        """None unless some item is sold in several forms."""
        self.description: Text | None = next(
            (texts[column.name] for column in layout.with_role(Role.TEXT) if column.main), None
        )
        self.popularity: NDArray[np.float32] = arrays["popularity"]
        """On the file's own scale and never negative; all ones if unknown."""
        self.works: NDArray[np.int32] = arrays["works"]
        """For each row, the best row of the same work: a file may list an item twice."""

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<Catalog {self.name!r} of {len(self):,} {self.plural}>"

    @cached_property
    def contents(self) -> str:
        """A digest of the cells as read. Unlike `fingerprint`, it outlasts an upgrade."""
        derived = ("layout", "outline", "keys.", "unvetted", "sale_days")
        names = sorted(name for name in self._arrays if not name.startswith(derived))
        return digest(*(digest(self._arrays[name].tobytes()) for name in names))

    @cached_property
    def outline(self) -> Outline:
        """Empty for a catalogue that was saved with a model, or put together from a data set."""
        return Outline.unpack(self._arrays["outline"]) if "outline" in self._arrays else Outline()

    @cached_property
    def lists_products(self) -> bool:
        """Whether titles say what the items are, as those of films, books and songs do not."""
        is_dated = self.number(Measure.YEAR) and not self.number(Measure.PRICE)
        return not (is_dated or any(facet.people for facet in self.facets.values()))

    def published(self) -> "Catalog":
        """The catalogue for strangers, in which the unvetted columns are ignored."""
        names = [name for name in self.unvetted if self.roles[name] is not Role.IGNORED]
        if not names:
            return self
        arrays: Arrays = {
            **self._arrays,
            "layout": self._layout.ignoring(names).pack(),
            "popularity": self.popularity,
            **nest("variants", variants_ignoring(part("variants", self._arrays), names)),
        }
        # What is cached for it goes along with what is cached for the whole.
        public = Catalog(self.name, f"{self.fingerprint}-published", arrays, self.synonyms)
        public.withheld = tuple(names)
        return public

    def number(self, measure: Measure) -> Number | None:
        """The main column of that measure."""
        if measure is Measure.MINUTES and _TOTAL_TIME in self.numbers:
            return self.numbers[_TOTAL_TIME]
        for column in self._layout.with_role(Role.NUMBER, Role.POPULARITY):
            if column.main and column.measure is measure:
                return self.numbers[column.name]
        return None

    def offer(self, row: int, chosen: Sequence[int] | None = None) -> Offer:
        """A row's cells, going by some of its variants or else by all."""
        offer = offer_of(row, [row], self.facets, self.numbers, self.texts)
        if (variants := self.variants) is None:
            return offer
        chosen = chosen or variants.of(row)
        return offer.narrowed(
            offer_of(row, chosen, variants.facets, variants.numbers, variants.texts)
        )

    def item(self, row: int, offer: Offer | None = None) -> Item:
        offer = offer or self.offer(row)
        cells = ((column.name, _cell(offer, column.name)) for column in self._layout.columns)
        fields = {name: cell for name, cell in cells if cell is not None}
        return Item(self.ids[row], self.titles[row], fields, key=self._keys.of(row))

    def ref(self, row: int) -> ItemRef:
        return ItemRef(self.ids[row], self._keys.of(row))

    def row(self, item: ItemRef | str) -> int | None:
        """Where an item is now. A reference made before the file was edited still finds it."""
        ref = ItemRef(item) if isinstance(item, str) else item
        row = self._id_rows.first(ref.id)
        if not ref.key or (row is not None and self._keys.of(row) == ref.key):
            return row
        return self._keys.find(ref.key, row)

    def prose(self, row: int) -> str:
        """The title, facet values and text of a row, for indexing."""
        title = self.titles[row]
        values = (_facet_prose(facet, row) for facet in self.facets.values())
        texts = (text.values[row] for text in self.texts.values() if text.role is Role.TEXT)
        return ". ".join([title, *filter(None, values), *(t for t in texts if t not in title)])


def _total_time(numbers: Mapping[str, Number]) -> dict[str, Number]:
    """Where a file gives only the times to prepare and to cook, people still ask for their sum."""
    times = {name: n.values for name, n in numbers.items() if n.measure is Measure.MINUTES}
    parts = tuple(name for name in times if "prep" in name or "cook" in name)
    if len(parts) < 2 or len(parts) < len(times):
        return {}
    total = np.sum([np.where(times[name] >= 0, times[name], np.nan) for name in parts], axis=0)
    return {_TOTAL_TIME: Number(_TOTAL_TIME, _TOTAL_TIME, Measure.MINUTES, "min", total, parts)}


def _cell(offer: Offer, name: str) -> Cell | None:
    if span := offer.spans.get(name):
        return int(span[0]) if span[0].is_integer() else span[0]
    return offer.values.get(name) or offer.texts.get(name) or None


def _facet_prose(facet: Facet, row: int) -> str:
    values = facet.values_of(row)
    if facet.flag:
        return facet.label if any(map(is_yes, values)) else ""
    return ", ".join(values)
