"""A method as it stands in one version of the code, and a file that could not be read."""

from dataclasses import dataclass
from typing import NamedTuple

from gitfault.languages import language_of


@dataclass(frozen=True, slots=True)
class Method:
    id: str  # the same through renames and moves
    path: str
    class_name: str  # qualified; a method of an anonymous class in a field or enum constant is under that name
    name: str
    signature: str
    start_line: int
    end_line: int
    statements: int
    digest: str  # of the code, without comments and layout

    @property
    def target(self) -> str:
        """The full name, in a form that commands take."""
        return f"{self.class_name}#{self.signature}"

    @property
    def package(self) -> str:
        parts = self.class_name.split(".")
        file_class = language_of(self.path).file_class(self.path.rpartition("/")[2].partition(".")[0])
        if file_class in parts:
            return ".".join(parts[: parts.index(file_class)])
        return ".".join(parts[: next((i for i, part in enumerate(parts) if part[:1].isupper()), -1)])

    @property
    def short_class(self) -> str:
        return self.class_name.removeprefix(self.package).removeprefix(".")

    @property
    def short_name(self) -> str:
        return name_for_people(self.short_class, self.name)

    @property
    def short_signature(self) -> str:
        return self.short_name + self.signature.removeprefix(self.name)


class UnreadFile(NamedTuple):
    """A production file whose methods are unknown."""

    path: str
    why: str


def name_for_people(short_class: str, name: str) -> str:
    """Return `Cart.total`. A constructor is `Cart::new`, and not its class's name twice."""
    if short_class.rpartition(".")[2] == name:
        return f"{short_class}::new"
    return f"{short_class}.{name}".removeprefix(".")
