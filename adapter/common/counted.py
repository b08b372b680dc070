"""Reference counts."""

from abc import ABC, abstractmethod


class Counted(ABC):
    """An object that ends when its last reference is dropped. It starts with one."""

    references = 1

    def hold(self) -> None:
        self.references += 1

    def drop(self) -> None:
        self.references -= 1
        if not self.references:
            self.destroy()

    def retain(self) -> None:
        """Take a reference for the program."""
        self.hold()

    def release(self) -> None:
        """Drop a reference of the program's."""
        self.drop()

    def reference_count(self) -> int:
        return self.references

    @abstractmethod
    def destroy(self) -> None: ...
