"""Rewrites modules that are linked together."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Container, Hashable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from l0sim.compiled import opcodes
from l0sim.compiled.marking.accesses import MARKERS
from l0sim.compiled.marking.editor import Editor, Instruction
from l0sim.compiled.marking.library import ANY_FUNCTION
from l0sim.compiled.marking.lines import Lines
from l0sim.compiled.marking.marker import Marker
from l0sim.compiled.marking.routines import Routines
from l0sim.compiled.marking.sites import KernelSites, Marks, Site, Survey, sites_of
from l0sim.compiled.marking.tools import Tools
from l0sim.compiled.opcodes import VARIABLES, Op, Storage
from l0sim.compiled.spirv import Image, read_images
from l0sim.compiled.worker import layout
from l0sim.core import authorship
from l0sim.core.places import Location

_OF_THE_RUNTIME = b"__", b"SPIR_"


class Legend(NamedTuple):
    """What it takes to read the marks of rewritten modules."""

    kernels: dict[bytes, KernelSites]
    variables: list[bytes]
    """The names of those that kernels can change."""

    def to_bytes(self) -> bytes:
        kernels = {
            name.hex(): [[*sites], [*unseen], goes_further]
            for name, (sites, unseen, goes_further) in self.kernels.items()
        }
        return json.dumps([kernels, [name.hex() for name in self.variables]]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Legend":
        stored, variables = json.loads(data)
        kernels = {
            bytes.fromhex(name): KernelSites(
                frozenset(Site(k, m, line and Location(*line), *r) for k, m, line, *r in sites),
                frozenset(unseen),
                goes_further,
            )
            for name, (sites, unseen, goes_further) in stored.items()
        }
        return cls(kernels, [*map(bytes.fromhex, variables)])


@cache
def version() -> str:
    """Return what tells this rewriting from any other, whose builds the cache may also hold."""
    files = sorted(Path(__file__).parent.glob("*.py"))
    files += [Path(opcodes.__file__), Path(layout.__file__), Path(authorship.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def rewrite(modules: Sequence[bytes]) -> tuple[list[bytes], Legend]:
    """A malformed module raises `LookupError` or `ValueError`."""
    images = [next(read_images(module)) for module in modules]
    defined = {name for image in images for name in image.exports.values()}
    surveys: defaultdict[Hashable, Survey] = defaultdict(Survey)
    marks, legend, rewritten = Marks(), Legend({}, []), []
    for image in images:
        editor = Editor(image)
        tools = Tools(editor, Routines(editor), Lines(editor), marks, _kernels(image), defined)
        for function in editor.functions():
            marker = _marked(tools, function)
            surveys[image, marker.id] = marker.survey
            editor.add_code(marker.result())
        editor.add_code(tools.routines.code)
        rewritten.append(editor.result())
        for number, name in image.exports.items():
            surveys[name].calls.add(((image, number), None))
            if _is_a_changing_variable(editor, number) and not name.startswith(_OF_THE_RUNTIME):
                legend.variables.append(name)
        for opcode, _, _, *operands in editor.values.values():
            if opcode == Op.FUNCTION_ADDRESS:
                surveys[ANY_FUNCTION].calls.add(((image, operands[0]), None))
    for image in images:
        for entry in image.entry_points:
            legend.kernels[entry.name] = sites_of((image, entry.function), surveys)
    return rewritten, legend


def _marked(tools: Tools, function: list[Instruction]) -> Marker:
    marker, lines = Marker(tools, function), tools.lines
    for position, instruction in enumerate(function):
        if lines.tells_of_lines(instruction):
            lines.read(instruction)
        elif mark := MARKERS.get(instruction[0]):
            marker.position = position
            mark(marker, instruction)
    return marker


def _kernels(image: Image) -> Container[int]:
    """LLVM's translator makes an entry point that only calls a function of the same name."""
    names = {entry.name for entry in image.entry_points}
    wrapped = {number for number, name in image.exports.items() if name in names}
    return wrapped | {entry.function for entry in image.entry_points}


def _is_a_changing_variable(editor: Editor, number: int) -> bool:
    opcode, kind, *_ = editor.values.get(number, (0, 0))
    is_global = opcode in VARIABLES and editor.storage_of(kind) == Storage.CROSS_WORKGROUP
    return is_global and number not in editor.unchanging
