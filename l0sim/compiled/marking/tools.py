"""What the functions of a module share as they are rewritten."""

from collections.abc import Container
from typing import NamedTuple

from l0sim.compiled.marking.editor import Editor
from l0sim.compiled.marking.lines import Lines
from l0sim.compiled.marking.routines import Routines
from l0sim.compiled.marking.sites import Marks


class Tools(NamedTuple):
    editor: Editor
    routines: Routines
    lines: Lines
    marks: Marks
    kernels: Container[int]
    """The functions whose parameters are a kernel's."""
    defined: Container[bytes]
    """The names of the functions that it or a module linked to it has."""
