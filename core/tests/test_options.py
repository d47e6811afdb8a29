"""Options are converted strictly, whether they come as flags' text or as JSON data."""

import math
from collections.abc import Callable
from typing import Literal

import attrs
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import BenchError
from bench._plugins.options import configure, options_of


@attrs.frozen
class Knobs:
    flag: bool = False
    count: int = attrs.field(default=1, validator=attrs.validators.ge(0))
    share: float | None = None
    label: str = ""
    note: str | None = None
    mode: Literal["near", "far"] = "near"
    words: tuple[str, ...] = ()
    scale: tuple[int, ...] = ()
    aliases: dict[str, tuple[str, ...]] = attrs.field(factory=dict)
    max_rows: int = attrs.field(default=5, eq=False)
    _inner: str = "kept"


def knobs(**options):
    return configure(Knobs, options, what="scorer 'knobs'")


@pytest.mark.parametrize(
    ("name", "given_as", "wanted"),
    [
        ("flag", "false", False),
        ("flag", "true", True),
        ("count", "12", 12),
        ("share", "0.5", 0.5),
        ("share", 2, 2.0),
        ("share", "null", None),
        ("label", "12", "12"),
        ("label", "true", "true"),
        ("note", "null", "null"),
        ("note", None, None),
        ("mode", "far", "far"),
        ("words", "abc", ("abc",)),
        ("words", '["a", "b"]', ("a", "b")),
        ("words", "[draft]", ("[draft]",)),
        ("scale", "[0, 5]", (0, 5)),
        ("aliases", '{"yes": ["ja", "si"], "no": "nein"}', {"yes": ("ja", "si"), "no": ("nein",)}),
    ],
)
def test_a_value_is_read_as_its_fields_type(name, given_as, wanted):
    found = getattr(knobs(**{name: given_as}), name)
    assert (found, type(found)) == (wanted, type(wanted))


@pytest.mark.parametrize(
    ("name", "given_as", "expected"),
    [
        ("flag", "nope", "true or false"),
        ("flag", 1, "true or false"),
        ("count", 2.9, "a whole number"),
        ("count", True, "a whole number"),
        ("count", None, "a whole number"),
        ("share", "NaN", "a number"),
        ("share", math.inf, "a number"),
        ("label", None, "text"),
        ("label", 7, "text"),
        ("mode", "nearer", "one of near, far"),
        ("scale", "[1, 2.5]", "a list, each item a whole number"),
        ("aliases", ["a"], "an object"),
    ],
)
def test_a_value_of_another_type_is_refused_and_never_bent(name, given_as, expected):
    with pytest.raises(BenchError, match=f"scorer 'knobs', option '{name}': expected {expected}"):
        knobs(**{name: given_as})


def test_every_mistake_is_reported_at_once():
    with pytest.raises(BenchError) as caught:
        knobs(cuont=1, flag="perhaps", inner="x")
    misspelt, bent, private = map(str, caught.value.problems)
    assert "Did you mean 'count'?" in misspelt
    assert "true or false" in bent
    assert "has no option 'inner'" in private


def test_a_validators_refusal_is_bad_input():
    with pytest.raises(BenchError, match="scorer 'knobs': 'count' must be >= 0"):
        knobs(count=-1)


def test_a_required_option_that_is_missing_is_named():
    needy = attrs.make_class("Needy", ["url"], frozen=True)
    with pytest.raises(BenchError, match="backend 'needy' needs the option 'url'"):
        configure(needy, {}, what="backend 'needy'")


def test_an_instances_fields_are_the_defaults():
    announced = Knobs(count=7, inner="own")
    assert configure(announced, {"max-rows": "9"}, what="x").max_rows == 9
    assert configure(announced, {"flag": True}, what="x") == Knobs(True, 7, inner="own")


def test_live_objects_are_never_stored_and_idle_options_decide_nothing():
    @attrs.frozen
    class Live:
        call: Callable[[], int]
        size: int = 1

    assert options_of(Live(int)) == {"size": 1}
    assert options_of(Knobs()).keys() - options_of(Knobs(), decisive=True).keys() == {"max_rows"}


@given(
    st.builds(
        Knobs,
        flag=st.booleans(),
        share=st.none() | st.floats(allow_nan=False, allow_infinity=False),
        label=st.text() | st.sampled_from(["null", "[]", '"a"', "1"]),
        words=st.lists(st.text() | st.just('["a"]')).map(tuple),
        aliases=st.dictionaries(st.text(), st.lists(st.text()).map(tuple)),
    )
)
def test_stored_options_build_the_same_component(component):
    assert knobs(**options_of(component)) == component
