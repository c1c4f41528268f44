"""Integer constant expressions, as far as the source alone decides them."""

import operator
import re
from collections.abc import Callable

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

Lookup = Callable[[str], int | None]  # None where a name's value is unknown

CPP = Language(tree_sitter_cpp.language())
_BINARY: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a // b if b else 0,
    "<<": lambda a, b: a << b % 64,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def _logical(is_or: bool, left: int | None, right: int | None) -> int | None:
    """One known side can settle it."""
    if any(side is not None and bool(side) == is_or for side in (left, right)):
        return int(is_or)
    return None if None in (left, right) else int(not is_or)


def evaluate(node: Node | None, lookup: Lookup) -> int | None:
    if node is None:
        return None
    symbol = text(node.child_by_field_name("operator"))
    if node.type == "number_literal":
        digits = re.fullmatch(r"(0x[\da-f]+|[1-9]\d*|0)[ul]*", text(node).lower().replace("'", ""))
        return int(digits[1], 0) if digits else None
    if node.type in ("parenthesized_expression", "condition_clause") and node.named_children:
        return evaluate(node.named_children[-1], lookup)
    if node.type == "unary_expression" and symbol == "!":
        value = evaluate(node.child_by_field_name("argument"), lookup)
        return None if value is None else int(not value)
    if node.type == "binary_expression":
        left, right = (
            evaluate(node.child_by_field_name(side), lookup) for side in ("left", "right")
        )
        if symbol in ("&&", "||"):
            return _logical(symbol == "||", left, right)
        if left is None or right is None or symbol not in _BINARY:
            return None
        return int(_BINARY[symbol](left, right))
    return lookup(text(node)) if node.type in ("identifier", "qualified_identifier") else None


def evaluate_text(expression: str, lookup: Lookup) -> int | None:
    statement = Parser(CPP).parse(f"({expression});".encode()).root_node.named_child(0)
    return evaluate(statement.named_child(0), lookup) if statement else None
