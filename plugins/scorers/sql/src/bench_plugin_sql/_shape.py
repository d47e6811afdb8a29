"""A query's parsed form, less all that cannot change its result."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

import sqlglot
from sqlglot import exp

from bench.plugin import BenchError, did_you_mean
from bench_plugin_sql._database import QueryError

# It warns of each statement that it keeps as text.
logging.getLogger("sqlglot").addHandler(logging.NullHandler())

_MIRRORED = {exp.GT: exp.LT, exp.GTE: exp.LTE}
_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like)


def check_dialect(dialect: str) -> None:
    known = [member.value for member in sqlglot.Dialects if member.value]
    if dialect not in known:
        remedy = f"{did_you_mean(dialect, known)}Known: {', '.join(known)}."
        raise BenchError(f"there is no SQL dialect {dialect!r}.", remedy=remedy)


def shape(sql: str, dialect: str) -> list[str]:
    """Return a key for each statement. Raise `QueryError` if the text does not parse."""
    try:
        statements: list[Any] = sqlglot.parse(sql, read=dialect)
        kept = [s for s in statements if s and not isinstance(s, exp.Semicolon)]
        for statement in kept:
            if dialect in ("sqlite", "mysql"):
                _read_quoted_values(statement)
            if isinstance(statement, exp.Select):
                _drop_column_aliases(statement)
            _name_sources(statement)
        return list(map(_key, kept))
    except (sqlglot.errors.SqlglotError, RecursionError) as error:
        # The lines after the first hold terminal escapes.
        raise QueryError(str(error).partition("\n")[0].rstrip(".")) from error


def _read_quoted_values(statement: Any) -> None:
    """Take the `"Oslo"` of `city = "Oslo"` as text, as SQLite does when no column has that name."""
    for column in list(statement.find_all(exp.Column)):
        compared = isinstance(column.parent, _COMPARISONS) and column.arg_key == "expression"
        listed = isinstance(column.parent, exp.In) and column.arg_key == "expressions"
        if (compared or listed) and not column.table and column.this.args.get("quoted"):
            column.replace(exp.Literal.string(column.name))


def _drop_column_aliases(select: exp.Select) -> None:
    """Put expressions in the place of the aliases and positions that stand for them."""
    columns = [column.unalias() for column in select.expressions]
    named = {c.alias.lower(): c.unalias() for c in select.expressions if c.alias}
    for clause in filter(None, map(select.args.get, ("order", "group", "having"))):
        for node in list(clause.find_all(exp.Column, exp.Literal)):
            whole = isinstance(node.parent, (exp.Group, exp.Ordered))
            if node.parent_select is not select:
                continue
            if node.is_int and whole and not select.is_star and 0 < node.to_py() <= len(columns):
                node.replace(columns[node.to_py() - 1].copy())
            elif isinstance(node, exp.Column) and not node.table:
                meant = named.get(node.name.lower())
                # In `SUM(n) AS n ... HAVING SUM(n) > 1`, the second n is the table's.
                if meant and not node.find_ancestor(exp.AggFunc):
                    node.replace(meant.copy())
    select.set("expressions", columns)


def _name_sources(statement: Any) -> None:
    """Name each table by itself and not by its alias, and qualify the columns that can be."""
    seen: Counter[str] = Counter()
    scopes: dict[int, dict[str, str]] = {}
    for select in list(statement.find_all(exp.Select)):
        scope = scopes[id(select)] = {}
        for source in _sources(select):
            table = source.name.lower() if isinstance(source, exp.Table) else ""
            seen[table] += 1
            scope[source.alias_or_name.lower()] = f"{table}#{seen[table]}"
            if not source.alias_column_names:
                source.set("alias", None)
    for column in list(statement.find_all(exp.Column)):
        select, table = column.parent_select, column.table.lower()
        if select and not table and len(scopes[id(select)]) == 1:
            (table,) = scopes[id(select)]
        while select and table not in scopes[id(select)]:
            select = select.parent_select
        # A name that no source has must not pass for one that lost its alias.
        name = scopes[id(select)][table] if select else table and f"{table}?"
        column.set("table", exp.to_identifier(name) if name else None)


def _sources(select: exp.Select) -> Iterator[Any]:
    return (
        part.this for part in select.iter_expressions() if isinstance(part, (exp.From, exp.Join))
    )


def _key(node: Any) -> str:
    if isinstance(node, list):
        return f"[{','.join(map(_key, node))}]"
    if not hasattr(node, "args"):
        return repr(node)
    if isinstance(node, exp.Paren):
        return _key(node.this)
    if isinstance(node, exp.Literal):
        return repr(node.this) if node.is_string else f"number({node.this})"
    if isinstance(node, exp.Identifier):
        return repr(node.name.lower())
    if type(node) in _MIRRORED:
        return _key(_MIRRORED[type(node)](this=node.expression, expression=node.this))
    if isinstance(node, (exp.And, exp.Or)):
        return f"{node.key}({_unordered(list(node.flatten()))})"
    # An assignment parses as an equality too, and its sides cannot change places.
    if isinstance(node, (exp.EQ, exp.NEQ)) and node.arg_key != "expressions":
        return f"{node.key}({_unordered([node.this, node.expression])})"
    return f"{node.key}({','.join(_parts(node))})"


def _parts(node: Any) -> Iterator[str]:
    outermost = isinstance(node, exp.Select) and node.parent is None and not node.is_star
    for name, value in sorted(node.args.items()):
        if not value or (isinstance(node, exp.Join) and value in ("INNER", "OUTER")):
            continue
        if name == "expressions" and (outermost or isinstance(node, (exp.In, exp.Group))):
            yield f"{name}={_unordered(value)}"
        elif name == "this" and isinstance(node, exp.Anonymous):
            yield node.name.lower()
        else:
            yield f"{name}={_key(value)}"


def _unordered(nodes: list[Any]) -> str:
    return ",".join(sorted(map(_key, nodes)))
