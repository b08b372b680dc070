"""Makes a failing scenario shorter and simpler. Fewer lines come first, then shorter ones."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from attrs import evolve

from l0lab.programs.folding import fold
from l0lab.programs.lines import Line, line_of, parse, render, tree_of, without

T = TypeVar("T")


def remove_chunks(items: Callable[[], Sequence[T]], remove: Callable[[Sequence[T]], bool]) -> None:
    """Try to `remove` ever smaller runs of `items()`, from the end, down to single ones."""
    size = len(items())
    while size:
        end = len(current := items())
        while end > 0:
            if remove(current[max(0, end - size) : end]):
                current = items()
            end = min(end - size, len(current))
        size = min(size // 2, len(current))


class Shrinker:
    """`text` is always the smallest file seen to fail, so it may be read after an interrupt.

    With `keeps_releases`, a release goes only with what it gives back. A leak needs that, since
    any object leaks once its release is cut.
    """

    def __init__(
        self, text: str, still_fails: Callable[[str], bool], keeps_releases: bool = False
    ) -> None:
        self._lines = [line for line in parse(text) if "SETUP" not in line.defines]
        self.text = render(self._lines)
        self._still_fails = still_fails
        self._keeps_releases = keeps_releases
        self._tried = {hash(self.text)}

    def shrink(self) -> None:
        # `sim` frees and releases at the end, and then any prefix of a valid program is valid.
        for called in ("ur.usm_free(", "ur.queue_release("):
            self._remove([line for line in self._lines if line.text.startswith(called)])
        self._try(fold(self._lines))
        remove_chunks(self._actions, self._remove_with_set_up)
        before = None
        while before != self.text:
            before = self.text
            self._remove_each_kind()
            self._shorten_loops()
            remove_chunks(self._actions, self._remove)
            remove_chunks(lambda: _unused(self._lines), self._remove)
            self._try(fold(self._lines))
            remove_chunks(lambda: [line for line in self._lines if not line.jumps], self._remove)
            self._remove_retains()
            self._simplify_lines()
        self._try(_renumbered(self._lines))

    def _try(self, lines: list[Line]) -> bool:
        text = render(lines)
        if hash(text) in self._tried:
            return False
        self._tried.add(hash(text))
        if not self._still_fails(text):
            return False
        self._lines, self.text = lines, text
        return True

    def _remove(self, doomed: Sequence[Line]) -> bool:
        if self._keeps_releases:
            doomed = [line for line in doomed if not line.only_counts]
        return self._try(without(self._lines, doomed))

    def _remove_with_set_up(self, doomed: Sequence[Line]) -> bool:
        lines = without(self._lines, doomed)
        return self._try(without(lines, _unused(lines)))

    def _actions(self) -> list[Line]:
        lines = self._lines
        return [line for line in lines if not (line.sets_up or line.only_counts or line.jumps)]

    def _remove_each_kind(self) -> None:
        """Remove all calls of one function at once, those that give something back first."""
        kinds: defaultdict[str, bool] = defaultdict(bool)
        for line in self._lines:
            if found := re.search(r"\bur\.\w+\(", line.text):
                kinds[found[0]] |= line.only_counts
        for called in sorted(kinds, key=lambda called: not kinds[called]):
            self._remove([line for line in self._lines if called in line.text and not line.jumps])

    def _remove_retains(self) -> None:
        for retain in [line for line in self._lines if "_retain" in line.text]:
            release = retain.text.replace("_retain", "_release")
            pair = [retain, *[line for line in self._lines if line.text == release][:1]]
            self._try(without(self._lines, pair))

    def _shorten_loops(self) -> None:
        for index in range(len(self._lines)):
            if counted := re.fullmatch(r"(for \w+ in range\()(\d+)(\):)", self._lines[index].text):
                passes, fails = 0, int(counted[2])
                while fails - passes > 1:
                    middle = (passes + fails) // 2
                    node = ast.parse(f"{counted[1]}{middle}{counted[3]} pass").body[0]
                    if self._try(self._with(index, node)):
                        fails = middle
                    else:
                        passes = middle

    def _simplify_lines(self) -> None:
        index = 0
        while index < len(self._lines):
            candidates = [
                *self._unrolled(index),
                *self._inlined(index),
                *self._without_event(index),
            ]
            candidates += [self._with(index, node) for node in _simpler(self._lines[index])]
            if not any(self._try(candidate) for candidate in candidates):
                index += 1

    def _with(self, index: int, node: ast.stmt) -> list[Line]:
        lines = self._lines
        return [*lines[:index], line_of(node, lines[index].depth), *lines[index + 1 :]]

    def _unrolled(self, index: int) -> Iterator[list[Line]]:
        if self._lines[index].text == "for _ in range(1):":
            yield _unwrapped(self._lines, index)

    def _inlined(self, index: int) -> Iterator[list[Line]]:
        """Yield the lines with a thread's body run in place, or a call without its retry."""
        lines, line = self._lines, self._lines[index]
        if body := re.fullmatch(r"def (\w+)\(\):", line.text):
            spawns = [each for each in lines if f"host.spawn({body[1]})" in each.text]
            if spawns:
                yield without(_unwrapped(lines, index), spawns)
        elif isinstance(node := tree_of(line), ast.Try) and node.handlers:
            yield self._with(index, node.handlers[-1].body[-1])

    def _without_event(self, index: int) -> Iterator[list[Line]]:
        line = self._lines[index]
        if asked := re.fullmatch(r"\w+ = (.*), event=True\)", line.text):
            plain = parse(f"{asked[1]})", line.depth)
            yield without([*self._lines[:index], *plain, *self._lines[index:]], [line])


def _unwrapped(lines: list[Line], index: int) -> list[Line]:
    """Return the lines with a block's body in place of the block."""
    after = (n for n in range(index + 1, len(lines)) if lines[n].depth <= lines[index].depth)
    end = next(after, len(lines))
    body = [evolve(line, depth=line.depth - 1) for line in lines[index + 1 : end]]
    return [*lines[:index], *body, *lines[end:]]


def _unused(lines: list[Line]) -> list[Line]:
    used = {"scenario"}.union(*(line.uses for line in lines if not line.only_counts))
    candidates = (line for line in lines if line.sets_up and not line.jumps)
    return [line for line in candidates if line.defines - {"_"} and used.isdisjoint(line.defines)]


def _simpler(line: Line) -> Iterator[ast.stmt]:
    """Yield the statement with one keyword, list element, flag or trailing argument fewer."""
    for position, original in enumerate(ast.walk(tree_of(line))):
        for field in ("keywords", "elts", "args"):
            items = getattr(original, field, None)
            if not isinstance(original, ast.Call | ast.List) or not items:
                continue
            optional = field != "args" or ast.unparse(original).startswith(("sim.queue", "sim.usm"))
            for index in (
                (range(len(items))[-1:] if field == "args" else range(len(items)))
                if optional
                else ()
            ):
                node = tree_of(line)
                del getattr(list(ast.walk(node))[position], field)[index]
                yield node
    for flag in re.finditer(r"\w+Flag\.\w+ \| | \| \w+Flag\.\w+", line.text):
        yield ast.parse(
            line.text[: flag.start()] + line.text[flag.end() :] + " pass" * line.opens_block
        ).body[0]


def _renumbered(lines: list[Line]) -> list[Line]:
    """Close the gaps in names such as `e17`."""
    counts: Counter[str] = Counter()
    names = {}
    for name in dict.fromkeys(name for line in lines for name in sorted(line.defines)):
        if numbered := re.fullmatch(r"([a-z_]+)\d+", name):
            names[name] = f"{numbered[1]}{counts[numbered[1]]}"
            counts[numbered[1]] += 1
    tree = ast.parse(render(lines))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.FunctionDef):
            node.name = names.get(node.name, node.name)
        elif isinstance(node, ast.Global):
            node.names = [names.get(name, name) for name in node.names]
    return parse(ast.unparse(tree))
