"""Filters such as `amplitude_db > 45 and channel in (1, 2)`. They are parsed and walked, never run."""

import ast
import math
import operator
import re
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from tincry.core.errors import InputError, suggest
from tincry.core.outlines import logarithms, within

LONGEST = 2000
_COMPARISONS = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_HOW = (
    "Compare columns with values by < <= > >= == != or in, and join the parts with and, or, not: "
    "amplitude_db > 45 and channel in (1, 2). Put text in quotes, and a column name with spaces in `backticks`."
)


def matches(hits: pd.DataFrame, expression: str) -> np.ndarray:
    """Which rows pass. A comparison with a missing value is false.

    >>> matches(pd.DataFrame({"amplitude_db": [40, 50, 60]}), "45 < amplitude_db <= 55").tolist()
    [False, True, False]
    """
    if not expression.strip():
        return np.ones(len(hits), bool)
    if len(expression) > LONGEST:
        raise InputError(f"The filter is longer than {LONGEST} characters. Shorten it.")
    columns = {str(name): hits[name] for name in hits}
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        return quoted.setdefault(match[1], f"_column_{len(quoted)}") if match[1] else match[0]

    text = re.sub(r"""'[^']*'|"[^"]*"|`([^`]+)`""", stand_in, expression.strip())
    try:
        names = {alias: name for name, alias in quoted.items()}
        return _Walk(columns, names, len(hits)).truth(ast.parse(text, mode="eval").body)
    except InputError as error:
        raise InputError(f"The filter {expression!r} {error}") from None
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        raise InputError(f"The filter {expression!r} cannot be read. {_HOW}") from None


class _Walk:
    def __init__(self, columns: dict[str, pd.Series], names: dict[str, str], rows: int) -> None:
        self.columns, self.names, self.rows = columns, names, rows

    def truth(self, node: ast.expr) -> np.ndarray:
        match node:
            case ast.BoolOp(op, parts):
                return reduce(operator.and_ if isinstance(op, ast.And) else operator.or_, map(self.truth, parts))
            case ast.UnaryOp(ast.Not(), part):
                return ~self.truth(part)
            case ast.Compare(left, ops, rights):
                return reduce(operator.and_, map(self.compare, [left, *rights], ops, rights))
            case ast.Name() if pd.api.types.is_bool_dtype(column := self.value(node)):
                return column.fillna(False).to_numpy(bool)
            case ast.Call(ast.Name("inside"), [x, y, *corners], []) if len(corners) >= 3:
                across, up = zip(*map(self.corner, corners), strict=True)
                (xs, lefts), (ys, heights) = self.on_axis(x, np.array(across)), self.on_axis(y, np.array(up))
                return within(xs, ys, np.c_[lefts, heights])
        raise ValueError

    def corner(self, node: ast.expr) -> list[float]:
        pair = [self.value(each) for each in node.elts] if isinstance(node, ast.Tuple) else []
        if len(pair) != 2 or not all(isinstance(each, int | float) and math.isfinite(each) for each in pair):
            raise InputError("needs two numbers for each corner: inside(time_s, counts, (0, 5), (9, 5), (9, 80)).")
        return [float(each) for each in pair]

    def on_axis(self, node: ast.expr, corners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of a column's values, and of the corners."""
        match node:
            case ast.Call(ast.Name("log"), [ast.Name() as name], []):
                if corners.min() <= 0:
                    raise InputError("has a corner that is not above 0 on a logarithmic axis.")
                return logarithms(self.on_axis(name, corners)[0]), logarithms(corners)
            case ast.Name() if isinstance(column := self.value(node), pd.Series) and not _is_text(column):
                return column.to_numpy(float, na_value=np.nan), corners
        raise ValueError

    def compare(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> np.ndarray:
        if isinstance(op, ast.In | ast.NotIn) and isinstance(right, ast.Tuple | ast.List | ast.Set):
            test, join = (ast.Eq(), operator.or_) if isinstance(op, ast.In) else (ast.NotEq(), operator.and_)
            start = np.full(self.rows, isinstance(op, ast.NotIn))
            return reduce(join, (self.compare(left, test, each) for each in right.elts), start)
        sides = self.value(left), self.value(right)
        columns = [side for side in sides if isinstance(side, pd.Series)]
        if type(op) not in _COMPARISONS or not columns:
            raise ValueError
        if _is_text(sides[0]) != _is_text(sides[1]):
            raise InputError(f"compares text with a number in {columns[0].name!r}. Only text goes in quotes.")
        passed = _COMPARISONS[type(op)](*sides).fillna(False).to_numpy(bool)
        return reduce(operator.and_, (column.notna().to_numpy() for column in columns), passed)

    def value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | str() as constant):
                return constant
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return -number
            case ast.Name(name):
                name = self.names.get(name, name)
                if name in self.columns:
                    return self.columns[name].astype("str") if _is_text(self.columns[name]) else self.columns[name]
                if name.lower() in ("true", "false"):
                    return name.lower() == "true"
                raise InputError(f"names no column {name!r} (text goes in quotes). {suggest(name, self.columns)}")
        raise ValueError


def _is_text(side: Any) -> bool:
    return not pd.api.types.is_numeric_dtype(side) if isinstance(side, pd.Series) else isinstance(side, str)
