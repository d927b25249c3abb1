"""The object-oriented measures of Arisholm's Table 1, for all classes of one snapshot."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from gitfault.research.metrics.class_graph import Callee, ClassGraph, ResolvedType
from gitfault.research.metrics.java_classes import ClassFacts, Member

OO_MEASURES = (
    *("No_Methods", "NOQ", "NOC", "LCOM", "TCC", "MAXCC", "AVCC", "NOS", "UWCS", "HEFF", "EXT", "LOC", "HIER", "INST"),
    *("MOD", "INTR", "PACK", "RFC", "MPC", "FIN", "FOUT", "R-R", "S-R", "NSUP", "NSUB", "MI", "MINC"),
)


def oo_measures(classes: Sequence[ClassFacts]) -> NDArray[np.float64]:
    """Return a row for each class, with the columns of OO_MEASURES."""
    graph = ClassGraph(classes)
    numbers = range(len(classes))
    calls = [
        [[graph.callee(n, chain) for chain in member.code.calls] for member in classes[n].members] for n in numbers
    ]
    callers = Counter(callee.owner for n in numbers for made in calls[n] for callee in set(made) if callee.owner != n)
    superclasses = [graph.ancestors(n, False) for n in numbers]
    subclasses = Counter(parent for line in superclasses for parent in line)
    rows = (
        _own_measures(classes[n])
        | _coupling(graph, n, [callee for made in calls[n] for callee in made])
        | _inheritance(len(superclasses[n]), subclasses[n])
        | {"FIN": callers[n]}
        for n in numbers
    )
    table = [[row[name] for name in OO_MEASURES] for row in rows]
    # Rounding hides the last bits, in which platforms' logarithms differ.
    return np.array(table, dtype=float).reshape(-1, len(OO_MEASURES)).round(4)


def _implemented(facts: ClassFacts) -> list[Member]:
    return [member for member in facts.members if member.complexity]


def _own_measures(facts: ClassFacts) -> dict[str, float]:
    methods = _implemented(facts)
    fields = [field for member in facts.members for field in member.fields]
    instance_fields = [field.name for field in fields if not field.is_static]
    complexities = [method.complexity for method in methods] or [0]
    queries = sum(member.method.is_query for member in methods if member.method)
    imported = [*facts.imports, *facts.static_imports]
    return {
        "No_Methods": len(methods),
        "NOQ": queries,
        "NOC": len(methods) - queries,
        "LCOM": _lack_of_cohesion(methods, instance_fields),
        "TCC": sum(complexities),
        "MAXCC": max(complexities),
        "AVCC": fmean(complexities),
        "NOS": 1 + sum(member.statements for member in facts.members),
        "UWCS": len(fields) + len(methods),
        "HEFF": sum(member.code.effort for member in facts.members),
        "INST": len(instance_fields),
        "MOD": facts.modifiers,
        "INTR": len(facts.implements),
        "PACK": len(set(map(_package_of, imported))),
        **_maintainability(methods, facts.outer_comment_lines),
    }


def _package_of(imported: str) -> str:
    parts = imported.split(".")
    return ".".join(parts[: next((at for at, part in enumerate(parts) if part[:1].isupper()), -1)])


def _lack_of_cohesion(methods: list[Member], fields: list[str]) -> float:
    """Henderson-Sellers: 0 when every method uses every field, 1 when each field has one user."""
    if len(methods) < 2 or not fields:
        return 0
    users = fmean(sum(field in method.code.names for method in methods) for field in fields)
    return (len(methods) - users) / (len(methods) - 1)


def _maintainability(methods: list[Member], outer_comment_lines: int) -> dict[str, float]:
    """Oman and Hagemeister's index, from the means of the methods."""
    if not methods:
        return {"MI": 171, "MINC": 171}
    volume, complexity, lines = (
        fmean(column) for column in zip(*((m.code.volume, m.complexity, m.lines) for m in methods), strict=True)
    )
    index = 171 - 5.2 * math.log(max(volume, 1)) - 0.23 * complexity - 16.2 * math.log(lines)
    comments = outer_comment_lines + sum(method.comment_lines for method in methods)
    commented = comments / (outer_comment_lines + lines * len(methods))
    return {"MI": index + 50 * math.sin(math.sqrt(2.4 * commented)), "MINC": index}


def _coupling(graph: ClassGraph, number: int, calls: list[Callee]) -> dict[str, float]:
    facts = graph.classes[number]
    family: set[ResolvedType] = {*graph.ancestors(number), "Object"}
    local = {callee for callee in calls if callee.owner == number}
    inherited = {callee for callee in calls if callee.owner in family}
    external = set(calls) - local - inherited
    used = {graph.resolve(number, written) for member in facts.members for written in member.code.types}
    return {
        "EXT": len(external),
        "LOC": len(local),
        "HIER": len(inherited),
        "RFC": len(_implemented(facts)) + len(inherited) + len(external),
        "MPC": sum(callee in external for callee in calls),
        "FOUT": len((used | {callee.owner for callee in external}) - family - {number, None}),
    }


def _inheritance(superclasses: int, subclasses: int) -> dict[str, float]:
    return {
        "NSUP": superclasses,
        "NSUB": subclasses,
        "R-R": superclasses / (superclasses + 1 + subclasses),
        "S-R": subclasses / max(superclasses, 1),
    }
