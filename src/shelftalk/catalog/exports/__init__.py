"""Exports whose layout is known: Shopify, WooCommerce and Goodreads."""

from shelftalk.catalog.exports.known import read_export

__all__ = ["read_export"]
