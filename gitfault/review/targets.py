"""Finds the methods that a TARGET names."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

import numpy as np

from gitfault.errors import AmbiguousError, InputError
from gitfault.git.repository import Repository
from gitfault.history.columns import Rows
from gitfault.history.inventory import Inventory
from gitfault.history.method import Method
from gitfault.languages import SUFFIXES, suffix_of
from gitfault.languages.measures import INITIALIZER, is_initializer
from gitfault.languages.stack_frames import Frame, read_frame

_PLACE = re.compile(r"(?P<path>.+?):(?P<line>\d{1,9})(?::\d+)?:?", re.DOTALL)
_NAME = re.compile(r"(?:(?P<owner>[^\s#(]*)(?:#|::|\.))?(?P<name>[^\s#(.:]+)\s*(?:\((?P<types>.*)\))?")
_TYPE_NOISE = re.compile(r"@[\w.]+|\bfinal\b|[\w$]+[.$](?=\w)")
_FORMS = "Name it as PATH:LINE, Class.method or 'pkg.Class#method(int, String)', or paste a stack frame."
_MOST_LISTED = 30
_Found = TypeVar("_Found")


def find_one(target: str, methods: Sequence[Method], repo: Repository) -> Method:
    """Return the one method that is meant. The error for several lists them as targets."""
    target = unquoted(target)
    found = _named_methods(target, methods, repo)
    if len(found) == 1:
        return found[0]
    if several := found or _members(target, methods, repo):
        raise _ambiguous(target, several, methods, repo)
    raise _missing(target, methods, repo)


def find_all(target: str, methods: Sequence[Method], repo: Repository) -> list[Method]:
    """Return all the methods of a class or a file, or else the one that is meant."""
    members = _members(unquoted(target), methods, repo)
    if len({method.path for method in members}) > 1:
        files = [_typed_path(path, repo) for path in sorted({method.path for method in members})]
        raise AmbiguousError(f"{target!r} matches several classes", files, hint="Name one of these files.")
    return members or [find_one(target, methods, repo)]


def unquoted(target: str) -> str:
    """Drop the quotes with which we list targets. Windows' cmd leaves them on."""
    target = target.strip()
    return target[1:-1] if len(target) > 2 and target[0] == target[-1] == "'" else target


def find_row(target: str, inventory: Inventory, repo: Repository) -> int:
    """Return the row of the one method that is meant."""
    rows, method = _search(find_one, target, inventory, repo)
    return rows[method]


def find_methods(target: str, inventory: Inventory, repo: Repository) -> list[Method]:
    """Return the method that is meant, or all those of a class or a file."""
    _, methods = _search(find_all, target, inventory, repo)
    return methods


def _named_methods(target: str, methods: Sequence[Method], repo: Repository) -> list[Method]:
    if place := _PLACE.fullmatch(target):
        return _at_line(_in_file(place["path"], methods, repo), int(place["line"]))
    # Names with spaces or dots in them, which Kotlin and initialisers have, are taken as they are listed.
    if listed := [method for method in methods if target == method.target or _is_odd_name_of(target, method)]:
        return listed
    if (frame := read_frame(target)) and (in_frame := _in_frame(frame, methods)):
        return in_frame
    if named := _NAME.fullmatch(target):
        found = _called(named["name"], named["owner"] or "", methods)
        if named["types"] is None:
            return found
        written = f"({named['types']})"
        exact = [method for method in found if method.signature == method.name + written]
        return exact or [method for method in found if _types(method.signature) == _types(written)]
    return []


def _members(target: str, methods: Sequence[Method], repo: Repository) -> list[Method]:
    return _in_file(target, methods, repo) or (_within_class(target, methods) if target else [])


def _is_odd_name_of(target: str, method: Method) -> bool:
    if method.name.isidentifier():
        return False
    return f".{method.class_name}.{method.name}".endswith(f".{target.replace('#', '.').removesuffix('()')}")


def _called(name: str, owner: str, methods: Sequence[Method]) -> list[Method]:
    """A field's or property's name stands for its initialiser and its accessors, unless a method has that name."""
    for is_meant in (_is_called, _is_code_of_property):
        named = [method for method in methods if is_meant(method, name)]
        if found := _of_class(owner, named) or _within_class(owner, named):
            return found
    return []


def _in_frame(frame: Frame, methods: Sequence[Method]) -> list[Method]:
    """Trust the name before the line, since the trace may come from another version of the code."""
    for class_name, names in frame.origins():
        if not (in_class := _of_class(class_name, methods)):
            continue
        for name in names:
            named = [method for method in in_class if _is_called(method, name)]
            if named and not frame.initializes:
                return _at_line(named, frame.line) or named
        paths = {method.path for method in in_class}
        at_line = _at_line([method for method in methods if method.path in paths], frame.line)
        if class_name != frame.owner or not names:  # a lambda or an anonymous class
            return at_line or [method for name in names for method in in_class if _is_code_of_property(method, name)]
        if frame.initializes:
            return _initializing(frame, in_class, at_line)
        return [method for method in in_class if _is_code_of_property(method, names[-1])]
    return []


def _initializing(frame: Frame, in_class: list[Method], at_line: list[Method]) -> list[Method]:
    constructors = [method for method in in_class if frame.is_constructor and _is_called(method, "new")]
    fitting = [method for method in at_line if method in constructors or is_initializer(method.name)]
    return fitting or constructors or [method for method in in_class if is_initializer(method.name)]


def _is_called(method: Method, name: str) -> bool:
    if name in ("<init>", "new"):
        name = method.class_name.rpartition(".")[2]
    return method.name == name


def _is_code_of_property(method: Method, name: str) -> bool:
    capitalized = name[:1].upper() + name[1:]
    return method.name in (f"{name}.{INITIALIZER}", f"get{capitalized}", f"set{capitalized}")


def _of_class(owner: str, methods: Sequence[Method]) -> list[Method]:
    if not owner:
        return list(methods)
    spellings = (owner, owner.replace("$", "."))
    endings = tuple(f".{spelling}" for spelling in spellings)
    exact = [method for method in methods if method.class_name in spellings]
    return exact or [method for method in methods if method.class_name.endswith(endings)]


def _within_class(owner: str, methods: Sequence[Method]) -> list[Method]:
    """The methods of a class, and of those nested in it."""
    if own := _of_class(owner, methods):
        outer = tuple({f"{method.class_name}." for method in own})
        return [method for method in methods if f"{method.class_name}.".startswith(outer)]
    return [method for method in methods if f".{owner.replace('$', '.')}." in f".{method.short_class}."]


def _in_file(typed: str, methods: Sequence[Method], repo: Repository) -> list[Method]:
    """Read a path from the current folder, or failing that from the root, or as the end of one."""
    if not typed or "\0" in typed:
        return []
    absolute = Path(os.path.normpath(repo.root / repo.prefix / typed))
    inside = [file for file in (absolute, Path(os.path.realpath(absolute))) if file.is_relative_to(repo.root)]
    paths = {file.relative_to(repo.root).as_posix() for file in inside}
    ways_to_read: list[Callable[[str], bool]] = [
        paths.__contains__,
        typed.__eq__,
        lambda path: path.endswith(f"/{typed}"),
    ]
    return next(filter(None, ([method for method in methods if fits(method.path)] for fits in ways_to_read)), [])


def _at_line(methods: Sequence[Method], line: int) -> list[Method]:
    """An initialiser may enclose the methods of an anonymous class, and those come first."""
    found = [method for method in methods if method.start_line <= line <= method.end_line]
    return [method for method in found if not is_initializer(method.name)] or found


def _types(signature: str) -> list[str]:
    """Reduce parameters to what tells overloads apart: no type arguments, packages or names."""
    listed = signature[signature.index("(") + 1 : signature.rindex(")")]
    while (shorter := re.sub(r"<[^<>]*>", "", listed)) != listed:
        listed = shorter
    parameters = _TYPE_NOISE.sub("", listed.replace("...", "[] ")).split(",")
    return [re.split(r"[\s\[]", words)[0] + "[]" * words.count("[") for words in map(str.strip, parameters) if words]


def _typed_path(path: str, repo: Repository) -> str:
    return Path(os.path.relpath(repo.root / path, repo.root / repo.prefix)).as_posix()


def _ambiguous(target: str, found: list[Method], methods: Sequence[Method], repo: Repository) -> AmbiguousError:
    uses = Counter(method.target for method in methods)
    listed = sorted(found, key=lambda method: (method.path, method.start_line))[:_MOST_LISTED]
    # Two modules may have a class of one name.
    targets = [m.target if uses[m.target] == 1 else f"{_typed_path(m.path, repo)}:{m.start_line}" for m in listed]
    among = ", among them" if len(found) > len(listed) else ""
    return AmbiguousError(
        f"{target!r} matches {len(found)} methods{among}", targets, hint="Paste one of these in its place."
    )


def _missing(target: str, methods: Sequence[Method], repo: Repository) -> InputError:
    place = _PLACE.fullmatch(target)
    if place and (in_file := _in_file(place["path"], methods, repo)):
        near = min(in_file, key=lambda m: min(abs(line - int(place["line"])) for line in (m.start_line, m.end_line)))
        hint = f"The nearest is {near.short_name}, at {_typed_path(near.path, repo)}:{near.start_line}"
        return InputError(f"{target} is in no method", hint=hint)
    initial = target[:1].lower()
    names = {name for method in methods for name in (method.short_name, method.name) if name[:1].lower() == initial}
    close = get_close_matches(target.partition("(")[0].replace("#", "."), names, n=1, cutoff=0.8)
    hint = f"Did you mean {close[0]}?" if close else f"{_FORMS}\nTests, samples and generated code are not ranked."
    return InputError(f"no production method matches {target!r}", hint=hint)


def _search(
    find: Callable[[str, Sequence[Method], Repository], _Found], target: str, inventory: Inventory, repo: Repository
) -> tuple[dict[Method, int], _Found]:
    """Try the few methods whose own name, class or file the target mentions. Only a hint needs to see all."""

    def search_in(rows: Rows) -> tuple[dict[Method, int], _Found]:
        row_of = dict(zip(inventory.methods(rows), rows.tolist(), strict=True))
        return row_of, find(target, [*row_of], repo)

    table = inventory.table
    mentioned = np.array([_last_name(text) in target for text in inventory.strings], bool)
    try:
        return search_in(np.flatnonzero(sum(mentioned[texts] for texts in (table.path, table.owner, table.signature))))
    except InputError:
        return search_in(np.arange(len(inventory)))


def _last_name(text: str) -> str:
    """Shorten a path, a qualified class or a signature."""
    stem = text.removesuffix(suffix_of(text)) if text.endswith(SUFFIXES) else text
    return stem.partition("(")[0].replace("/", ".").rpartition(".")[2]
