"""The well-known types: how each is taken apart, built again, and changed in place."""

from . import containers, standard  # noqa: F401 (they fill the table)
from .form import Form, base_of, builder_of, is_mutable, reduce, update_in_place
from .libraries import load_imported_rows

__all__ = ["Form", "base_of", "builder_of", "is_mutable", "load_imported_rows", "reduce", "update_in_place"]
