import json

import pytest

from bench.plugin import BenchError, Corpus, Response, Sample, ToolCall
from bench.testing import score
from bench_plugin_tool_calling import bench_scorers

ToolCalling = bench_scorers()["tool_calling"]
BREW = {"name": "brew", "parameters": {"cups": 1, "extras": {"milk": [True, "oat"]}}}
STOP = {"name": "stop", "parameters": {}}


def asked(expected, **fields):
    return Sample(input="", expected_output=expected, **fields)


@pytest.mark.parametrize("reference", [BREW, [BREW], json.dumps(BREW), [json.dumps(BREW)]])
def test_a_reference_may_be_an_object_a_list_or_text(reference):
    reply = Response(tool_calls=(ToolCall("brew", BREW["parameters"] | {"cups": 1.0}),))
    assert score("tool_calling", asked(reference), reply).value is True
    ideal = ToolCalling().ideal_reply(asked(reference))
    assert score("tool_calling", asked(reference), ideal).extracted == [BREW]


@pytest.mark.parametrize(
    ("calls", "correct"),
    [([STOP, BREW], True), ([BREW], False), ([BREW, BREW], False), ([BREW, STOP, STOP], False)],
)
def test_all_the_calls_are_needed_in_any_order(calls, correct):
    assert score("tool_calling", asked([BREW, STOP]), json.dumps(calls)).value is correct


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"cups": "1"}, 'brew.cups is "1", not 1'),
        ({"extras": {"milk": [1, "oat"]}}, "brew.extras.milk[0] is 1, not true"),
        ({"extras": {"milk": [True, "Oat"]}}, 'brew.extras.milk[1] is "Oat", not "oat"'),
        ({"extras": {}}, "brew.extras.milk is missing"),
        ({"sugar": None}, "brew.sugar is not expected"),
    ],
)
def test_the_reason_points_at_the_difference(change, reason):
    reply = json.dumps({"name": "brew", "arguments": BREW["parameters"] | change})
    verdict = score("tool_calling", asked(BREW), reply)
    assert (verdict.value, verdict.reason) == (False, reason)


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("I have no tool for that.", True),
        ("[]", True),
        (json.dumps(STOP), False),
        (json.dumps(BREW)[:-5], False),
        ("<think>Perhaps I should", False),
    ],
)
def test_an_empty_list_asks_for_no_call(reply, correct):
    assert score("tool_calling", asked([]), reply).value is correct


def test_prose_in_place_of_a_call_is_no_answer():
    assert score("tool_calling", asked(BREW), "Brewing now!").no_answer


@pytest.mark.parametrize("reference", ["brew it", {"cups": 1}, {"name": "brew", "arguments": "{"}])
def test_a_reference_that_is_no_call_is_refused(reference):
    with pytest.raises(BenchError, match="not a tool call"):
        score("tool_calling", asked(reference), "")


def test_the_prompt_gives_names_and_never_values():
    samples = [asked(BREW), asked(STOP), asked([], tools=[{"name": "own"}])]
    scorer = ToolCalling().prepare(Corpus(samples))
    assert scorer.default_prompt(samples[1]).endswith("\nbrew(cups, extras)\nstop()")
    assert "brew" not in scorer.default_prompt(samples[2])


def test_calls_are_claimed_and_other_json_is_not():
    assert ToolCalling().claim([asked(BREW), asked([])]) == 0.9
    assert ToolCalling().claim([asked({"name": "ada"}), asked([])]) == 0
