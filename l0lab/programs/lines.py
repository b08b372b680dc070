"""A Python file as a flat list of statements, with the names that each defines and uses."""

import ast
import re
import textwrap
from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from attrs import frozen

_BLOCKS = (ast.FunctionDef, ast.For, ast.While, ast.With, ast.If)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Global, ast.Nonlocal)
_COUNTING = re.compile(r"(ur|ze)\.\w*(_release|_retain|_destroy|usm_free|mem_free)(_exp)?\(")


@frozen(eq=False)
class Line:
    """A simple statement, or the head of a block whose body is the deeper lines after it."""

    depth: int
    text: str
    defines: frozenset[str]
    uses: frozenset[str]
    opens_block: bool
    jumps: bool
    """Whether code that is skipped now might run without it."""

    @property
    def only_counts(self) -> bool:
        """Whether it retains or gives back an object, and so goes with what made that."""
        return not self.opens_block and bool(_COUNTING.search(self.text))

    @property
    def sets_up(self) -> bool:
        return self.opens_block or (bool(self.defines) and "enqueue" not in self.text)


def parse(text: str, depth: int = 0) -> list[Line]:
    return list(_flatten(ast.parse(text).body, depth))


def render(lines: Iterable[Line]) -> str:
    pieces = []
    for line in lines:
        gap = "\n\n" * (line.depth == 0 and line.text.startswith(("def ", "class ", "@")))
        pieces.append(f"{gap}{textwrap.indent(line.text, '    ' * line.depth)}\n")
    return "".join(pieces).lstrip()


def tree_of(line: Line) -> ast.stmt:
    return ast.parse(f"{line.text} pass" if line.opens_block else line.text).body[0]


def line_of(node: ast.stmt, depth: int) -> Line:
    """Return the line of a statement. Of a block, that is its head alone."""
    opens_block = isinstance(node, _BLOCKS) and not getattr(node, "orelse", None)
    if opens_block:
        node = ast.parse(ast.unparse(node)).body[0]
        assert isinstance(node, _BLOCKS)
        node.body = [ast.Pass()]
    defines: set[str] = set()
    uses: set[str] = set()
    for part in ast.walk(node):
        if isinstance(part, ast.Name):
            (uses if isinstance(part.ctx, ast.Load) else defines).add(part.id)
        elif isinstance(part, ast.FunctionDef | ast.ClassDef):
            defines.add(part.name)
        elif isinstance(part, ast.arg):
            defines.add(part.arg)
        elif isinstance(part, ast.alias):
            defines.add((part.asname or part.name).partition(".")[0])
    text = ast.unparse(node).removesuffix("\n    pass") if opens_block else ast.unparse(node)
    # A whole loop takes its own breaks with it.
    own = (ast.Break, ast.Continue) if isinstance(node, ast.For | ast.While) else ()
    jumps = any(isinstance(part, _JUMPS) and not isinstance(part, own) for part in ast.walk(node))
    return Line(depth, text, frozenset(defines), frozenset(uses), opens_block, jumps)


def _flatten(body: list[ast.stmt], depth: int) -> Iterator[Line]:
    for node in body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            continue
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in list(node.names):
                node.names = [alias]
                yield line_of(node, depth)
            continue
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            for parameter in node.args.args:
                parameter.annotation = None
        yield (line := line_of(node, depth))
        if line.opens_block:
            assert isinstance(node, _BLOCKS)
            yield from _flatten(node.body, depth + 1)


def without(lines: list[Line], doomed: Collection[Line]) -> list[Line]:
    """Return `lines` less those, their bodies, and whatever cannot do without their names."""
    definitions = Counter(name for line in lines for name in line.defines)
    gone: set[str] = set()
    doomed = set(doomed)
    while True:
        kept: list[Line] = []
        known_gone, skip_below = len(gone), None
        for line in lines:
            if skip_below is not None and line.depth <= skip_below:
                skip_below = None
            survivor = None if skip_below is not None or line in doomed else _spared(line, gone)
            if survivor is not None:
                kept.append(survivor)
                continue
            if line.opens_block and skip_below is None:
                skip_below = line.depth
            definitions.subtract(line.defines)
            gone.update(name for name in line.defines if not definitions[name])
        follows = zip(kept, [*kept[1:], None], strict=False)
        doomed = {a for a, b in follows if a.opens_block and (b is None or b.depth <= a.depth)}
        if not doomed and len(gone) == known_gone:
            return kept
        lines = kept


def _spared(line: Line, gone: set[str]) -> Line | None:
    """Return the line with those names taken out of its lists, if that is enough."""
    if gone.isdisjoint(line.uses):
        return line
    if "[" not in line.text:
        return None
    node = tree_of(line)
    for part in ast.walk(node):
        if isinstance(part, ast.List) and part.elts:
            part.elts = [e for e in part.elts if not (isinstance(e, ast.Name) and e.id in gone)]
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            part.keywords = [k for k in part.keywords if ast.unparse(k.value) != "[]"]
    spared = line_of(node, line.depth)
    return spared if gone.isdisjoint(spared.uses) and "wait([])" not in spared.text else None
