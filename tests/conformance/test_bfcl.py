import json

from bench import testing
from bench.plugin import Response, Sample, ToolCall
from bench_plugin_bfcl import bench_scorers

# Their references accept no value at all for some parameter, so no reply can pass.
UNPASSABLE = {"live_simple_106-63-0", "live_simple_112-68-0"}


def test_verdicts_are_the_official_checkers(oracle, agreement):
    verdicts = {}
    for row in oracle("bfcl"):
        sample = Sample(input=row["input"], expected_output=row["expected"], tools=row["tools"])
        calls = tuple(ToolCall(**call) for call in row.get("tool_calls") or ())
        # A native reply is judged both as received and as BFCL's result files write it.
        replies = [row["output"], Response(tool_calls=calls)] if calls else [row["output"]]
        values = {testing.score("bfcl", sample, reply).value for reply in replies}
        verdicts[row["id"]] = values == {row["oracle"]["valid"]}
    agreement("bfcl", "bfcl", verdicts)


def test_every_real_question_has_a_reply_that_passes(shared):
    folder = shared / "hub" / "gorilla-llm" / "Berkeley-Function-Calling-Leaderboard"
    scorer, passed = bench_scorers()["bfcl"](), {}
    for answers in (folder / "possible_answer").glob("*.json"):
        if "multi_turn" in answers.name:
            continue
        category = answers.stem.removeprefix("BFCL_v3_")
        files = (path.read_bytes().splitlines() for path in (folder / answers.name, answers))
        for question, answer in zip(*(map(json.loads, lines) for lines in files), strict=True):
            language = category if category.startswith("java") else "python"
            extra = {"functions": question["function"], "language": language}
            sample = Sample(input="", expected_output=answer["ground_truth"], extra=extra)
            reply = scorer.ideal_reply(sample)
            passed[question["id"]] = reply and testing.score(scorer, sample, reply).value
    assert {row for row, value in passed.items() if not value} == UNPASSABLE
