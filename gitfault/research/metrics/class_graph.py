"""Resolves type names, inheritance and calls across the classes of one snapshot, from declared types alone."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from gitfault.research.metrics.java_classes import ClassFacts, MethodHeader
from gitfault.research.metrics.java_members import Chain, ChainLink

# A class of the project by its number, any other by its name, or None where the source does not tell.
ResolvedType = int | str | None


class Callee(NamedTuple):
    owner: ResolvedType  # the class that declares it
    name: str
    arity: int


class ClassGraph:
    def __init__(self, classes: Sequence[ClassFacts]) -> None:
        self.classes = classes
        self._by_name = {facts.qualified: number for number, facts in enumerate(classes)}
        self._imports = [{name.rpartition(".")[2]: name for name in (*f.static_imports, *f.imports)} for f in classes]
        self._fields = [{field.name: field.type for m in facts.members for field in m.fields} for facts in classes]
        self._methods: list[dict[str, list[MethodHeader]]] = [{} for _ in classes]
        for by_name, facts in zip(self._methods, classes, strict=True):
            for member in facts.members:
                if member.method:
                    by_name.setdefault(member.method.name, []).append(member.method)
        self.resolve = cache(self._resolve)
        self.ancestors = cache(self._ancestors)
        self.callee = cache(self._callee)
        self._type_of = cache(self._evaluate)

    def _resolve(self, within: int, written: str) -> ResolvedType:
        """Follow Java's order: the file's own types, single imports, the package, and imports on demand."""
        facts, (first, dot, rest) = self.classes[within], written.partition(".")
        if not written:
            return None
        if first in facts.own_types:
            return within
        if imported := self._imports[within].get(first):
            return self._enclosing(imported + dot + rest)
        on_demand = (name[:-1] for name in facts.imports if name.endswith("*"))
        for prefix in (facts.package + "." * bool(facts.package), *on_demand):
            if (found := self._by_name.get(prefix + first)) is not None:
                return found
        return self._enclosing(written)

    def _enclosing(self, qualified: str) -> ResolvedType:
        """A nested type belongs to the class of its file."""
        name = qualified
        while name and name not in self._by_name:
            name = name.rpartition(".")[0]
        return self._by_name.get(name, qualified)

    def _ancestors(self, number: int, interfaces: bool = True) -> tuple[ResolvedType, ...]:
        """Return the supertypes, nearest first. The search ends at the first type outside the project."""
        supertypes: list[ResolvedType] = [number]
        for subtype in supertypes:  # The list grows while it is read, and code that does not compile may have a cycle.
            if isinstance(subtype, int):
                facts = self.classes[subtype]
                for written in (*facts.extends, *(facts.implements if interfaces else ())):
                    if (parent := self.resolve(subtype, written)) not in supertypes:
                        supertypes.append(parent)
        return tuple(supertypes[1:])

    def _callee(self, within: int, chain: Chain) -> Callee:
        call = chain[-1]
        owner, signature = self._declaration(within, chain)
        return Callee(owner, call.name, signature.arity if signature else call.arity)

    def _declaration(self, within: int, chain: Chain) -> tuple[ResolvedType, MethodHeader | None]:
        call, receiver = chain[-1], self._type_of(within, chain[:-1])
        supertypes = self._line(receiver)
        if chain[0].kind in ("this", "super") and len(chain) == 2:
            imported = self._statically_imported(within, call.name) if chain[0].kind == "this" else []
            supertypes = [*self._line(within)[chain[0].kind == "super" :], *imported]
            # What the project does not declare comes from a library: by a static import, or by inheritance.
            receiver = next((owner for owner in (*imported, *supertypes) if isinstance(owner, str)), "Object")
        for owner in supertypes:
            for signature in self._methods[owner].get(call.name, ()) if isinstance(owner, int) else ():
                if signature.accepts(call.arity):
                    return owner, signature
        return receiver, None

    def _statically_imported(self, within: int, name: str) -> list[ResolvedType]:
        imports = (imported.rpartition(".") for imported in self.classes[within].static_imports)
        owners = ((self._enclosing(owner), member) for owner, _, member in imports)
        return [owner for owner, member in owners if member == name or (member == "*" and isinstance(owner, int))]

    def _evaluate(self, within: int, chain: Chain) -> ResolvedType:
        match chain[-1]:
            case ChainLink("this" | "super"):
                return within
            case ChainLink("type", name):
                return self.resolve(within, name)
            case ChainLink("name", name):
                owner = self._declarer_of_field(within, name)
                return self._static_type(within, name) if owner is None else self._type_of_field(owner, name)
            case ChainLink("field", name):
                holder = self._type_of(within, chain[:-1])
                if (owner := self._declarer_of_field(holder, name)) is not None:
                    return self._type_of_field(owner, name)
                return holder if isinstance(holder, int) and name in self.classes[holder].own_types else None
            case ChainLink("call"):
                declarer, signature = self._declaration(within, chain)
                return self.resolve(declarer, signature.returns) if signature and isinstance(declarer, int) else None
        return None

    def _static_type(self, within: int, name: str) -> ResolvedType:
        """A name that no known field has is a class if it is spelled like one."""
        found = self.resolve(within, name)
        return found if isinstance(found, int) or (name[:1].isupper() and not name.isupper()) else None

    def _type_of_field(self, owner: int, name: str) -> ResolvedType:
        return self.resolve(owner, self._fields[owner][name])

    def _declarer_of_field(self, holder: ResolvedType, name: str) -> int | None:
        return next(
            (owner for owner in self._line(holder) if isinstance(owner, int) and name in self._fields[owner]), None
        )

    def _line(self, start: ResolvedType) -> list[ResolvedType]:
        return [start, *self.ancestors(start)] if isinstance(start, int) else []
