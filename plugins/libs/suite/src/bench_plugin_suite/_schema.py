"""A suite, its cases and their settings. Each field is checked whenever it is set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, Self

import attrs
from attrs import define, field

from bench import BenchError, templates
from bench.plugin import Params, Problem, Sample, Source

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def _must_be(wanted: str, test: Callable[[Any], bool], *, optional: bool = True) -> Validator:
    def check(_: Any, attribute: attrs.Attribute[Any], value: Any) -> None:
        if not (value is None and optional) and not test(value):
            shown = repr(value) if len(repr(value)) <= 60 else f"{repr(value)[:57]}..."
            raise BenchError(f"{attribute.name} must be {wanted}, not {shown}.")

    return check


def _number_up_to(top: int) -> Validator:
    return _must_be(
        f"a number from 0 to {top}", lambda v: type(v) in (int, float) and 0 <= v <= top
    )


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, (list, tuple)) and all(isinstance(item, kind) for item in value)


_TEXT = _must_be("text", lambda v: isinstance(v, str))
_FILLED = _must_be("some text", lambda v: isinstance(v, str) and bool(v.strip()), optional=False)
_TEXTS = _must_be("a list of texts", lambda v: _is_list_of(str, v), optional=False)
_OBJECT = _must_be("names with values", lambda v: isinstance(v, dict), optional=False)
_COUNT = _must_be("a whole number above 0", lambda v: type(v) is int and v > 0)


@define(kw_only=True)
class Config:
    """How to ask the model. `None` leaves a setting to the suite's defaults, then the backend."""

    model: str | None = field(default=None, validator=_TEXT)
    temperature: float | None = field(default=None, validator=_number_up_to(2))
    max_tokens: int | None = field(default=None, validator=_COUNT)
    top_p: float | None = field(default=None, validator=_number_up_to(1))
    stop: list[str] | None = field(default=None, validator=attrs.validators.optional(_TEXTS))
    extra: dict[str, Any] = field(factory=dict, validator=_OBJECT)
    """Keys of the file that bench does not use, kept so that saving loses none."""

    def over(self, defaults: Config) -> Config:
        """Return these settings, with the defaults' where these have none."""
        own = {k: v for k, v in attrs.asdict(self, recurse=False).items() if v is not None}
        return attrs.evolve(defaults, **own)


_CONFIG = _must_be("a Config", lambda v: isinstance(v, Config), optional=False)


@define
class Case:
    """One prompt, and what a good reply to it contains."""

    id: str = field(validator=_FILLED)
    prompt: str = field(validator=_FILLED)
    """A `{{name}}` template."""
    category: str | None = field(default=None, validator=_TEXT, kw_only=True)
    variables: dict[str, Any] = field(factory=dict, validator=_OBJECT, kw_only=True)
    expected: str | None = field(default=None, validator=_TEXT, kw_only=True)
    references: list[str] = field(factory=list, validator=_TEXTS, kw_only=True)
    """Fragments that a good reply contains. They are not alternative answers."""
    task_type: str | None = field(default=None, validator=_TEXT, kw_only=True)
    """A scorer to use in place of `contains`."""
    config: Config = field(factory=Config, validator=_CONFIG, kw_only=True)
    metadata: dict[str, Any] = field(factory=dict, validator=_OBJECT, kw_only=True)
    extra: dict[str, Any] = field(factory=dict, validator=_OBJECT, kw_only=True)
    """The case's other keys, which reach the scorer as a row's other columns do."""
    line: int = field(default=0, eq=False, repr=False, kw_only=True)

    def render(self) -> str:
        """Return the prompt with its variables filled in."""
        return templates.render(self.prompt, self.variables)


@attrs.frozen
class Origin:
    """Where a suite was loaded from."""

    name: str
    yaml: str | None = None
    """The text, if it was YAML, so that saving can keep its layout."""


@define
class Suite:
    """A named list of cases, with the settings that they share."""

    name: str = field(validator=_FILLED)
    version: str = field(default="1.0.0", validator=_FILLED)
    description: str | None = field(default=None, validator=_TEXT, kw_only=True)
    defaults: Config = field(factory=Config, validator=_CONFIG, kw_only=True)
    metadata: dict[str, Any] = field(factory=dict, validator=_OBJECT, kw_only=True)
    test_cases: list[Case] = field(
        factory=list,
        validator=_must_be("a list of cases", lambda v: _is_list_of(Case, v), optional=False),
        kw_only=True,
    )
    extra: dict[str, Any] = field(factory=dict, validator=_OBJECT, kw_only=True)
    origin: Origin | None = field(default=None, eq=False, repr=False, kw_only=True)

    def add(self, case: Case) -> None:
        if any(other.id == case.id for other in self.test_cases):
            raise BenchError.of([self._duplicate(case)])
        self.test_cases.append(case)

    def filter(self, category: str) -> Self:
        """Return a suite of the cases in one category."""
        cases = [case for case in self.test_cases if case.category == category]
        return attrs.evolve(self, test_cases=cases)

    def validate(self) -> None:
        """Raise `BenchError` with all that would stop a run."""
        attrs.validate(self)
        if problems := [row for row in self._rows() if isinstance(row, Problem)]:
            raise BenchError.of(problems)

    def to_source(self) -> Source:
        """Return the suite as the runner reads it. `bench.run` calls this itself."""
        metadata = {"version": self.version, "description": self.description, **self.metadata}
        return Source(
            self._rows(),
            name=self.name,
            task_type="contains",
            curated=True,
            metadata={key: value for key, value in metadata.items() if value is not None},
        )

    def _rows(self) -> Iterator[Sample | Problem]:
        if not self.test_cases:
            yield Problem("the suite has no test cases.", self._where(0), "Add at least one.")
        seen: Counter[str] = Counter()
        for case in self.test_cases:
            seen[case.id] += 1
            try:
                yield self._duplicate(case) if seen[case.id] > 1 else self._sample(case)
            except BenchError as error:
                yield error.problems[0].at(self._where(case.line), f"case {case.id!r}: ")

    def _sample(self, case: Case) -> Sample:
        attrs.validate(case)
        config = case.config.over(self.defaults)
        columns = {"references": list(case.references), "metadata": case.metadata}
        return Sample(
            id=case.id,
            input=case.render(),
            expected_output=case.expected or None,
            category=case.category,
            task_type=case.task_type,
            model=config.model,
            params=Params(
                temperature=config.temperature,
                max_tokens=config.max_tokens,
                top_p=config.top_p,
                stop=tuple(config.stop or ()),
            ),
            extra={name: value for name, value in columns.items() if value} | case.extra,
            line=case.line,
        )

    def _duplicate(self, case: Case) -> Problem:
        first = next(other.line for other in self.test_cases if other.id == case.id)
        return Problem(
            f"duplicate id {case.id!r}: it is already used{f' on line {first}' if first else ''}.",
            self._where(case.line),
            "Give each case an id of its own.",
        )

    def _where(self, line: int) -> str:
        name = self.origin.name if self.origin else self.name
        return f"{name}:{line}" if line else name
