r"""`{{name}}` templates.

Rendering is one pass, so a value that holds `{{x}}` stays as it is. Only a name between the braces
is a variable, which leaves code and JSON alone. Write `\{{name}}` for a literal `{{name}}`.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from typing import Any

from bench._contract.samples import as_text
from bench._errors import BenchError, did_you_mean

__all__ = ["extract_variables", "render", "render_optional", "validate"]

# A name opens with a letter or `_`; spaces, dots and hyphens may join its words, as in a column's.
_VARIABLE = re.compile(r"(\\?)(\{\{[ \t]*([^\W\d]\w*(?:[ .-]\w+)*)[ \t]*\}\})")


@functools.lru_cache(maxsize=256)
def _names(template: str) -> tuple[str, ...]:
    found = (name for escape, _, name in _VARIABLE.findall(template) if not escape)
    return tuple(dict.fromkeys(found))


def extract_variables(template: str) -> list[str]:
    """Return the variables' names, once each, in order of appearance."""
    return list(_names(template))


def validate(template: str, variables: Mapping[str, Any]) -> None:
    """Raise `BenchError`, naming all of them, if any variables have no value."""
    missing = [name for name in _names(template) if name not in variables]
    if missing:
        given = f"Given: {', '.join(variables)}." if variables else "None is given."
        raise BenchError(
            f"the template has no value for {', '.join(map(repr, missing))}.",
            remedy=f"{did_you_mean(missing[0], variables)}{given} "
            f"For the literal text, write \\{{{{{missing[0]}}}}}.",
        )


def render(template: str, variables: Mapping[str, Any]) -> str:
    """Fill in the variables. Values that are not text are written as JSON."""
    validate(template, variables)
    return _VARIABLE.sub(lambda m: m[2] if m[1] else as_text(variables[m[3]]), template)


def render_optional(template: str, variables: Mapping[str, Any] | None = None) -> str:
    """Render a text that may have no variables, and then needs no values."""
    return render(template, variables or {})
