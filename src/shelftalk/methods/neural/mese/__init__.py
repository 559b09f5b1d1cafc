"""MESE: item encoders over metadata, beside a decoder."""
