"""The examples in the docstrings of `analysis`, `intake` and `text` are true."""

import doctest
import importlib
import pkgutil

import pytest

from autograder import analysis, intake

MODULES = ["autograder.text"]
for package in (analysis, intake):
    MODULES += [module.name for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}.")]


@pytest.mark.parametrize("name", MODULES)
def test_examples(name):
    assert doctest.testmod(importlib.import_module(name)).failed == 0
