"""The examples of `l0sim rules` that are in SYCL. They are one program, as a compile is slow."""

import hashlib
from functools import cache

import pytest
from example_rig import cases
from sycl_rig import compiled

from l0sim.native import cached

CASES = cases("sycl")
SOURCES = list(dict.fromkeys(case.values[0].files["example.cpp"] for case in CASES))


@cache
def all_in_one():
    """Return a program that runs the source whose number it is given."""
    functions = [
        source.replace("int main()", f"int example{n}()").removesuffix("}\n") + "  return 0;\n}\n"
        for n, source in enumerate(SOURCES)
    ]
    names = ", ".join(f"example{n}" for n in range(len(SOURCES)))
    text = (
        f"{''.join(functions)}int (*examples[])() = {{{names}}};\n"
        "int main(int, char **words) { return examples[atoi(words[1])](); }\n"
    )
    # The rig keeps a program by its source's path, so that must be the same in each run.
    name = f"tests/rule-examples/{hashlib.sha256(text.encode()).hexdigest()[:12]}"
    folder = cached(name, lambda folder: (folder / "examples.cpp").write_text(text))
    return compiled(folder / "examples.cpp", "-g")


@pytest.mark.parametrize("example", CASES)
def test_it_does_what_it_says(example, here):
    (here / "example").symlink_to(all_in_one())
    # SYCL never releases its default context.
    example.check(SOURCES.index(example.files["example.cpp"]), besides=["UR-CONTEXT-KEPT"])
