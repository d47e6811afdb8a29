import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.plugin import Response, ToolCall
from bench_plugin_text import calls_in_json, read_tool_calls

DIM = ToolCall("dim", {"level": 3})


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "dim", "parameters": {"level": 3}}',
        'Here\'s the call {as asked}:\n```json\n[{"name": "dim", "arguments": {"level": 3}}]\n```',
        '<tool_call>\n{"name": "dim", "arguments": {"level": 3}}\n</tool_call>',
        '{"type": "function", "function": {"name": "dim", "arguments": "{\\"level\\": 3}"}}',
        '{"content": null, "tool_calls": [{"function": {"name": "dim", "args": {"level": 3}}}]}',
        '{"type": "tool_use", "id": "t1", "name": "dim", "input": {"level": 3}}',
        "{'name': 'dim', 'parameters': {'level': 3}}",
        '<function=dim>{"level": 3}</function>',
        '[TOOL_CALLS]dim[ARGS]{"level": 3}',
        'Thought: too bright.\nAction: dim\nAction Input: {"level": 3}',
    ],
)
def test_a_written_call_is_read(text):
    assert read_tool_calls(Response(text)) == [DIM]


@pytest.mark.parametrize(
    "text",
    [
        "I can't do that.",
        "[]",
        'For example {"name": "Ada"} or {"name": "lamp", "watts": 40}.',
        '{"name": "dim", "description": "Dims.", "parameters": {"properties": {}}}',
        '{"a": ' * 20_000,
        '{"a": ' * 20_000 + "1" + "}" * 20_000,
    ],
    ids=range(6),
)
def test_other_text_is_no_call(text):
    assert read_tool_calls(Response(text)) == []


def test_native_calls_win_over_text_and_have_their_arguments_decoded():
    reply = Response('{"name": "other"}', tool_calls=(ToolCall("dim", '{"level": 3}'),))
    assert read_tool_calls(reply) == [DIM]


def test_a_call_that_is_cut_off_is_kept_as_text():
    broken = '{"name": "dim", "parameters": {"lev'
    calls = read_tool_calls(Response('{"name": "stop"}\n' + broken))
    assert calls == [ToolCall("stop", {}), ToolCall("dim", broken)]


def test_a_list_with_anything_but_calls_is_no_list_of_calls():
    assert calls_in_json([{"name": "dim"}, 3]) is None
    assert calls_in_json("[]") == []


VALUES = st.none() | st.booleans() | st.integers() | st.text("{}[]\"'\\ True,:é\n")


@given(
    st.dictionaries(st.text("ab{\"'"), VALUES | st.lists(VALUES)),
    st.sampled_from([json.dumps, repr]),
)
def test_any_arguments_survive_being_written_in_prose(arguments, write):
    text = f"Sure: {write({'name': 'f', 'arguments': arguments})} That's all."
    assert read_tool_calls(Response(text)) == [ToolCall("f", arguments)]
