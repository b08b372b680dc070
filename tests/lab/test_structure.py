"""The shape of the code, where import-linter's layers do not hold it."""

import inspect
from importlib import import_module

import grimp
import pytest

from adapter import Ur
from l0sim import Driver

PACKAGES = "l0sim", "adapter", "l0lab"


@pytest.fixture(scope="module")
def graph():
    return grimp.build_graph(*PACKAGES, cache_dir=None)


def test_a_circle_of_imports_has_at_most_five_files_of_one_package(graph):
    above = {module: graph.find_upstream_modules(module) for module in graph.modules}
    circles = {
        frozenset({module, *(other for other in others if module in above[other])})
        for module, others in above.items()
    }
    for circle in circles:
        assert len(circle) <= 5, sorted(circle)
        assert len({module.rpartition(".")[0] for module in circle}) == 1, sorted(circle)


def test_no_class_has_two_bases_or_over_four_ancestors_of_ours(graph):
    def ours(classes):
        return [each for each in classes if each.__module__.partition(".")[0] in PACKAGES]

    for name in graph.modules:
        if not name.endswith("__main__"):
            for each in ours(filter(inspect.isclass, vars(import_module(name)).values())):
                assert len(ours(each.__bases__)) <= 1, each
                assert len(ours(each.__mro__[1:])) <= 4, each


@pytest.mark.parametrize("api", [Driver, Ur])
def test_every_public_method_has_a_docstring(api):
    methods = inspect.getmembers(api, inspect.isfunction)
    assert len(methods) > 50
    assert [name for name, method in methods if name[0] != "_" and not method.__doc__] == []
