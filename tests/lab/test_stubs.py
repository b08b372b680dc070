"""The stubs by which mypy and editors see the two APIs."""

import ast

import pytest

from l0lab.generate.facades import FACADES
from l0lab.generate.stubs import stub_of, stub_path


def meaning_of(stub):
    """Return the imports and the class, however ruff has sorted and wrapped them."""
    *imports, facade = ast.parse(stub).body
    return {(each.module, name.name) for each in imports for name in each.names}, ast.dump(facade)


@pytest.mark.parametrize("facade", FACADES)
def test_a_stub_is_current(facade):
    kept = stub_path(facade).read_text("utf-8")
    assert meaning_of(kept) == meaning_of(stub_of(facade)), "run make generate"


@pytest.mark.parametrize("facade", FACADES)
def test_a_changed_signature_makes_a_stub_stale(facade):
    fresh = stub_of(facade)
    assert meaning_of(fresh.replace("size: int", "size: float", 1)) != meaning_of(fresh)
