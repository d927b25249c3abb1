"""Sorts the nodes of a member so that the same logic counts about the same as in Java."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter

from tree_sitter import Node, Query, QueryCursor

from gitfault.languages.kotlin.syntax import GRAMMAR
from gitfault.languages.measures import call_key
from gitfault.languages.measuring import Parts

_NODES = QueryCursor(
    Query(
        GRAMMAR,
        """
        (block) @block
        (lambda_literal) @lambda
        (function_body) @body
        (if_expression) @if
        (when_entry) @case
        "?:" @elvis
        "?." @safe_call
        ["==" "!=" "===" "!=="] @comparison
        (property_declaration) @variable
        (call_expression) @call
        (constructor_delegation_call) @delegation
        (return_expression) @return
        (throw_expression) @throw
        [(for_statement) (while_statement) (do_while_statement)] @loop
        (when_expression) @switch
        (try_expression) @try
        (catch_block) @catch
        (finally_block) @finally
        ["&&" "||"] @logic
        (assignment) @assignment
        ["-" "--" "-="] @minus
        ["!" "!is" "!in"] @negation
        """,
    )
)
_JUMPS = frozenset({"return_expression", "throw_expression"})
_LOOPS = frozenset({"for_statement", "while_statement", "do_while_statement"})
# These are counted by their own kind, or are no statement.
_NOT_SIMPLE = _JUMPS | _LOOPS | {
    "if_expression", "when_expression", "try_expression", "block", "function_declaration", "class_declaration",
    "label",
}  # fmt: skip
_HOLDERS_OF_STATEMENTS = _LOOPS | {"block", "lambda_literal", "when_entry"}
_LOCKS = frozenset({b"synchronized", b"withLock"})

_END = attrgetter("end_byte")

Captures = Mapping[str, Sequence[Node]]


def parts_of(root: Node, source: bytes) -> tuple[Parts, set[int]]:
    """Return the parts and the calls' keys."""
    nodes: Captures = defaultdict(tuple, _NODES.captures(root))
    statement_ifs = [*filter(_is_statement, nodes["if"])]
    choices = {*nodes["if"]}.difference(statement_ifs)  # as Java's `a ? b : c`
    # `x ?: return` is Java's `if (x == null) return`.
    exits = [elvis for elvis in nodes["elvis"] if (right := elvis.next_sibling) and right.type in _JUMPS]
    defaults = {*nodes["elvis"]}.difference(exits)
    results = [body.children[-1] for body in nodes["body"] if source.startswith(b"=", body.start_byte)]
    simple = [node for node in _statements(nodes, statement_ifs) if node.type not in _NOT_SIMPLE]
    calls = [*_calls(nodes["call"], source)]
    parts = Parts(
        statements=[*simple, *nodes["delegation"]],
        returns=[*nodes["return"], *(result for result in results if result.type not in _JUMPS)],
        throws=nodes["throw"],
        ifs=[*statement_ifs, *exits],
        loops=nodes["loop"],
        switches=nodes["switch"],
        guards=nodes["try"],
        elses=[child for node in statement_ifs for child in node.children if child.type == "else"],
        catches=nodes["catch"],
        cases=nodes["case"],
        dividers=nodes["finally"],
        logic=[*nodes["logic"], *choices, *defaults, *nodes["safe_call"]],
        variables=nodes["variable"],
        assignments=[*nodes["assignment"], *filter(_is_initialized, nodes["variable"])],
        calls=[node for node, name, _ in calls if not name[:1].isupper()],  # The others create an object.
        null_tests=[*nodes["elvis"], *nodes["safe_call"], *filter(_has_null_beside, nodes["comparison"])],
        null_returns=[node for node in (*nodes["return"], *results) if source.endswith(b" null", 0, node.end_byte)],
        minuses=nodes["minus"],
        negations=nodes["negation"],
        locks=[node for node, name, _ in calls if name in _LOCKS],
    )
    return parts, {call_key(name, arity) for _, name, arity in calls if name}


def _is_statement(if_expression: Node) -> bool:
    """An `if` whose value is used counts as a statement only if it has a block."""
    outermost = if_expression
    while (parent := outermost.parent) and parent.type == "if_expression":
        outermost = parent
    is_used = parent is not None and parent.type not in _HOLDERS_OF_STATEMENTS
    return not is_used or any(child.type == "block" for child in if_expression.named_children)


def _statements(nodes: Captures, statement_ifs: Iterable[Node]) -> Iterator[Node]:
    for block in nodes["block"]:
        yield from block.named_children
    lambda_starts = sorted(node.start_byte for node in nodes["lambda"])
    next_start = dict(pairwise(lambda_starts))
    for node in nodes["lambda"]:
        body = [child for child in node.named_children if child.type != "lambda_parameters"]
        # As in Java, a lambda of one plain expression is part of the statement around it.
        if len(body) > 1 or next_start.get(node.start_byte, node.end_byte) < node.end_byte:
            yield from body
    for node in (*statement_ifs, *nodes["loop"], *nodes["case"]):
        yield from _bodies(node)


def _bodies(control: Node) -> Iterator[Node]:
    """Yield what an `if`, a loop or an entry of `when` runs."""
    is_next = False
    for child in control.children:
        if is_next and child.is_named:
            yield child
        is_next = child.type in (")", "else", "->", "do")


def _calls(calls: Iterable[Node], source: bytes) -> Iterator[tuple[Node, bytes, int]]:
    """Yield each call with the name that it calls and its number of arguments. A trailing lambda is one of them."""
    with_lambda: set[Node] = set()
    for call in sorted(calls, key=_END, reverse=True):
        callee, *_, arguments = call.children
        kind, is_lambda = callee.type, arguments.type == "annotated_lambda"
        if is_lambda and kind == "call_expression":
            with_lambda.add(callee)  # The grammar reads `f(a) { b }` as two calls.
            continue
        name = callee.child(callee.child_count - 1) or callee if kind == "navigation_expression" else callee
        written = source[name.start_byte : name.end_byte].strip(b"`") if name.type == "identifier" else b""
        yield call, written, (1 if is_lambda else arguments.named_child_count) + (call in with_lambda)


def _is_initialized(variable: Node) -> bool:
    return any(child.type == "=" for child in variable.children)


def _has_null_beside(operator: Node) -> bool:
    operands = filter(None, (operator.prev_sibling, operator.next_sibling))
    return any(operand.type == "identifier" and operand.text == b"null" for operand in operands)
