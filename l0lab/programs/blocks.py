"""The statements that one thread, or one host function, was seen to make."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterator

from attrs import define, field


@define(eq=False)
class Block:
    name: str
    statements: list["str | Block"] = field(factory=list)
    """A block among them is a function that this one defines."""

    def walk(self) -> Iterator["Block"]:
        yield self
        for statement in self.statements:
            if isinstance(statement, Block):
                yield from statement.walk()

    def render(self) -> list[str]:
        """Return the statements of the outermost block."""
        users = Counter(word for block in self.walk() for word in block._words(r"\w+"))
        return self._render(users)

    def _words(self, pattern: str) -> set[str]:
        own = "\n".join(each for each in self.statements if isinstance(each, str))
        return set(re.findall(pattern, own, re.MULTILINE))

    def _render(self, users: Counter[str]) -> list[str]:
        return [each if isinstance(each, str) else each._define(users) for each in self.statements]

    def _define(self, users: Counter[str]) -> str:
        assigned = {name for names in self._words(r"^([\w, ]+) = ") for name in names.split(", ")}
        shared = sorted(name for name in assigned - {"_"} if users[name] > 1)
        body = [f"global {', '.join(shared)}"] * bool(shared) + self._render(users)
        return f"def {self.name}():\n" + textwrap.indent("\n".join(body or ["pass"]), "    ")
