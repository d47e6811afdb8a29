import json

import pytest

import bench
from bench.plugin import Sample, ToolCall, render_prompt
from bench.testing import FakeReply, FakeServer, aggregate, cli, score
from bench_plugin_hub.testing import check_benchmark, write_file

BFCL = "gorilla-llm/Berkeley-Function-Calling-Leaderboard"
PROPERTIES = {
    "depth": {"type": "float", "description": "In metres."},
    "at": {"type": "tuple", "items": {"type": "float"}, "optional": True},
    "boat": {"type": "dict", "properties": {"name": {"type": "any"}}},
    "tags": {"type": "array"},
    "hours": {"type": "integer", "description": "Ahead.", "enum": ["6", "12"]},
}
TIDE = {
    "name": "tide.read",
    "description": "Reads the gauge.",
    "parameters": {"type": "dict", "properties": PROPERTIES, "required": ["depth"]},
}
TRUTH = [{"tide.read": {"depth": [8.854e-12]}}]
NON_LIVE = ["simple", "java", "javascript", "multiple", "parallel", "parallel_multiple"]
LIVE = ["live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"]


def write_category(mirror, category, ids, answer_ids=(), *, function=TIDE, truth=TRUTH, system=""):
    turn = [{"role": "system", "content": system}] if system else []
    turn.append({"role": "user", "content": "How deep is it {{now}}?"})
    file = f"BFCL_v3_{category}.json"
    rows = [{"id": id, "question": [turn], "function": [function]} for id in ids]
    write_file(mirror, BFCL, file, rows)
    if answer_ids:
        answers = [{"id": id, "ground_truth": truth} for id in answer_ids]
        write_file(mirror, BFCL, f"possible_answer/{file}", answers)


def test_bfcl_sends_json_schema_and_scores_native_calls(empty_mirror):
    write_category(empty_mirror, "simple", ["simple_0"], ["simple_0"])
    (sample,) = check_benchmark("bfcl:simple")
    assert sample.expected_output == TRUTH
    assert sample.tools[0]["parameters"] == {
        "type": "object",
        "required": ["depth"],
        "properties": {
            "depth": {"type": "number", "description": "In metres."},
            "at": {"type": "array", "items": {"type": "number"}},
            "boat": {"type": "object", "properties": {"name": {"type": "string"}}},
            "tags": {"type": "array", "items": {}},
            "hours": {"type": "integer", "description": 'Ahead. Values: ["6", "12"]'},
        },
    }
    with FakeServer(FakeReply(tool_calls=[ToolCall("tide_read", {"depth": 8.854e-12})])) as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        run = cli("run", "bfcl:simple", *model, "--output", "json")
    assert run.json["runs"][0]["benchmarks"][0]["score"] == 1
    assert server.requests[0]["messages"] == [
        {"role": "user", "content": "How deep is it {{now}}?"}
    ]


def test_prompted_bfcl_has_one_system_message_and_no_tools(empty_mirror):
    write_category(
        empty_mirror, "live_simple", ["live_simple_0-0-0"], ["live_simple_0-0-0"], system="Hi."
    )
    (sample,) = check_benchmark(
        "bfcl:live_simple",
        source_options={"prompted": True},
        gold=lambda sample: "[tide.read(depth=8.854e-12)]",
    )
    system, _ = render_prompt(sample)
    assert not sample.tools
    assert json.dumps([TIDE]) in system["content"]
    assert system["content"].endswith("\n\nHi.")


def test_java_arguments_are_asked_for_as_source_text(empty_mirror):
    ids = {"type": "ArrayList", "description": "The ids.", "items": {"type": "long"}}
    function = {**TIDE, "parameters": {"type": "dict", "properties": {"ids": ids}}}
    truth = [{"tide.read": {"ids": [[1, 2]]}}]
    write_category(empty_mirror, "java", ["java_0"], ["java_0"], function=function, truth=truth)
    (sample,) = check_benchmark("bfcl:java")
    sent = sample.tools[0]["parameters"]["properties"]["ids"]
    assert sent["type"] == "string"
    assert all(word in sent["description"] for word in ("Java", "ArrayList", "long"))


def test_a_misspelt_answer_id_pairs_but_a_missing_answer_does_not(empty_mirror):
    questions = ["live_multiple_0-7-0", "live_multiple_1-79-0"]
    write_category(
        empty_mirror, "live_multiple", questions, [questions[0], "live_multiple_1-279-0"]
    )
    assert check_benchmark("bfcl:live_multiple")[1].id == f"live_multiple/{questions[1]}"
    for answers in (questions[1:], questions[:1]):
        write_category(empty_mirror, "live_multiple", questions, answers)
        with pytest.raises(bench.BenchError, match=r"questions and answers .* part at"):
            list(bench.load_samples("bfcl:live_multiple"))


def test_relevance_wants_any_call_and_irrelevance_none(empty_mirror):
    write_category(empty_mirror, "live_relevance", ["live_relevance_3-3-0"] * 2)
    write_category(empty_mirror, "irrelevance", ["irrelevance_0"])
    relevant, _ = check_benchmark("bfcl:live_relevance")
    (irrelevant,) = bench.load_samples("bfcl:irrelevance")
    for sample, wanted in [(relevant, True), (irrelevant, False)]:
        assert score(sample.task_type, sample, "[tide.read(depth=1)]").value is wanted
        assert score(sample.task_type, sample, "I cannot help.").value is not wanted


def test_bfcl_totals_weigh_categories_as_the_leaderboard_does():
    def verdicts(category, right, wrong=0):
        sample = Sample(input="q", expected_output=[], category=category, tools=[TIDE])
        replies = ["No."] * right + ["[tide.read(depth=1)]"] * wrong
        return [score("bfcl_leaderboard", sample, reply) for reply in replies]

    scores = verdicts("simple", 9) + verdicts("java", 0, 1) + verdicts("live_simple", 0, 5)
    assert not aggregate("bfcl_leaderboard", scores).metrics
    for category in [*NON_LIVE[2:], *LIVE[1:], "irrelevance", "live_irrelevance", "live_relevance"]:
        scores += verdicts(category, 1)
    totals = aggregate("bfcl_leaderboard", scores).metrics
    assert totals == pytest.approx({"non_live": (2 / 3 + 4) / 5, "live": 5 / 10})


BROKEN = {"live_simple/live_simple_106-63-0", "live_simple/live_simple_112-68-0"}


@pytest.mark.parametrize("category", [*NON_LIVE, *LIVE, "live_relevance"])
def test_real_bfcl_rows(hub_mirror, category):
    broken = BROKEN if category == "live_simple" else ()
    assert len(check_benchmark(f"bfcl:{category}", broken=broken)) >= 16


@pytest.mark.parametrize("prompted", [False, True])
def test_a_model_that_never_calls_passes_only_the_real_irrelevance_rows(hub_mirror, prompted):
    with FakeServer("None of these fits.", record=False) as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        option = ("--source-option", f"prompted={json.dumps(prompted)}")
        run = cli("run", "bfcl", *model, *option, "--output", "json")
    (result,) = run.json["runs"][0]["benchmarks"]
    assert (result["scored"], result["errors"]) == (3289, 0)
    assert result["score"] == pytest.approx((240 + 882) / 3289, abs=1e-4)
    assert result["metrics"]["non_live"] == pytest.approx(1 / 5)


def test_real_bfcl_tools_use_only_the_types_of_json_schema(hub_mirror):
    def types(schema):
        inner = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
        return {schema["type"]}.union(*map(types, inner))

    tools = [tool for sample in bench.load_samples("bfcl") for tool in sample.tools]
    found = set().union(*(types(tool["parameters"]) for tool in tools))
    assert found == {"object", "array", "string", "integer", "number", "boolean"}


def test_apigen_asks_for_each_call_given_the_conversation_so_far(empty_mirror):
    def call(name, **arguments):
        return "function_call", json.dumps({"name": name, "arguments": arguments})

    turns = [
        ("human", "Cancel my order."),
        ("gpt", "Your email?"),
        ("human", "ann@example.com"),
        call("find_user", email="ann@example.com"),
        ("observation", "user_7"),
        call("think", thought="One order is open."),
        ("observation", ""),
        call("cancel", user="user_7"),
        ("observation", '{"status": "cancelled"}'),
        ("gpt", "Done."),
    ]
    tools = [
        {"name": name, "description": "", "parameters": {"type": "object", "properties": {}}}
        for name in ("find_user", "think", "cancel")
    ]
    row = {
        "conversations": [{"from": speaker, "value": value} for speaker, value in turns],
        "tools": json.dumps(tools),
        "system": "Confirm who is asking.",
    }
    write_file(empty_mirror, "Salesforce/APIGen-MT-5k", "apigen-mt_5k.json", json.dumps([row]))
    first, second = check_benchmark("apigen")
    assert [m["role"] for m in render_prompt(first)] == ["system", "user", "assistant", "user"]
    assert second.expected_output == [{"name": "cancel", "arguments": {"user": "user_7"}}]
    assert (first.group, list(first.tools)) == (second.group, tools)
    *_, asked, answered, _, last = render_prompt(second)
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"]) == {
        "email": "ann@example.com"
    }
    assert answered["tool_call_id"] == asked["tool_calls"][0]["id"] != last["tool_call_id"]
    assert "cancelled" not in str(render_prompt(second))


@pytest.mark.parametrize(
    ("annotation", "schema", "required"),
    [
        ("str", {"type": "string"}, True),
        ("int, optional", {"type": "integer"}, False),
        ("str, default='asc'", {"type": "string"}, False),
        ("Optional[bool]", {"type": "boolean"}, False),
        ("List[float]", {"type": "array", "items": {"type": "number"}}, True),
        ("list", {"type": "array", "items": {}}, True),
        ("List[Union[int, float]]", {"type": "array", "items": {}}, True),
        ("Tuple[str, int]", {"type": "array", "items": {}}, True),
        (
            "List[Tuple[int, int]]",
            {"type": "array", "items": {"type": "array", "items": {"type": "integer"}}},
            True,
        ),
        ("Dict[str, int]", {"type": "object"}, True),
        ("Callable[[float], float]", {}, True),
    ],
)
def test_xlam_types_become_json_schema(empty_mirror, annotation, schema, required):
    tool = {"name": "sound", "description": "", "parameters": {"x": {"type": annotation}}}
    calls = [{"name": "sound", "arguments": {"x": n}} for n in (1, 2)]
    row = {"id": 0, "query": "Twice.", "answers": json.dumps(calls), "tools": json.dumps([tool])}
    file = "xlam_function_calling_60k.json"
    write_file(empty_mirror, "Salesforce/xlam-function-calling-60k", file, json.dumps([row]))
    (sample,) = bench.load_samples("apigen:xlam")
    assert sample.tools[0]["parameters"]["properties"] == {"x": schema}
    assert sample.tools[0]["parameters"]["required"] == ["x"] * required
    assert score(sample.task_type, sample, json.dumps(calls[::-1])).value is True


def test_real_xlam_rows(hub_mirror):
    assert [len(sample.expected_output) for sample in check_benchmark("apigen:xlam")] == [2, 1]
