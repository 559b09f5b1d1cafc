"""Telling a known export by its headers."""

from shelftalk.catalog.exports import goodreads, shopify, woocommerce
from shelftalk.catalog.exports.woocommerce_headers import in_english
from shelftalk.catalog.shops.sheet import Sheet
from shelftalk.catalog.table import Table


def read_export(table: Table) -> Sheet | None:
    table = in_english(table)
    for export in (shopify, woocommerce, goodreads):
        if export.recognises(table.columns.keys()):
            sheet: Sheet = export.read(table)
            return sheet
    return None
