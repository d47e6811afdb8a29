import json

import pytest

import bench
from bench.plugin import Sample, render_prompt
from bench.testing import FakeServer, aggregate, cli, score
from bench_plugin_hub.testing import check_benchmark, write_file

CLASSES = ["City", "Group", "Group of people", "People", "of"]
ENGLISH_QA = ["narrativeqa", "qasper", "multifieldqa_en", "hotpotqa", "2wikimqa", "musique"]
GOLDS = {
    **dict.fromkeys([*ENGLISH_QA, "triviaqa"], "Port Ash"),
    **dict.fromkeys(["gov_report", "qmsum", "multi_news", "samsum"], "Tolls rose. Ships left."),
    **dict.fromkeys(["multifieldqa_zh", "dureader", "vcsum"], "码头明年开放。"),
    **dict.fromkeys(["trec", "lsht"], "Group of people"),
    **dict.fromkeys(["lcc", "repobench-p"], "    return total"),
    "passage_count": "14",
    "passage_retrieval_en": "Paragraph 14",
    "passage_retrieval_zh": "段落14",
}
WITHOUT_QUESTION = {"gov_report", "multi_news", "vcsum", "passage_count", "lcc"}
NOT_IN_E = "narrativeqa multifieldqa_zh musique dureader qmsum vcsum lsht passage_retrieval_zh"


def write_task(mirror, file, lengths=(10,)):
    task = file.removesuffix("_e")
    rows = [
        {
            "input": "" if task in WITHOUT_QUESTION else "What next?",
            "context": f"Text {number}.NEWLINE_CHARMore.",
            "answers": [GOLDS[task]],
            "length": length,
            "dataset": file,
            "language": "en",
            "all_classes": CLASSES if task in ("trec", "lsht") else None,
            "_id": f"id{number}",
        }
        for number, length in enumerate(lengths)
    ]
    write_file(mirror, "zai-org/LongBench", "data.zip", rows, member=f"data/{file}.jsonl")


def test_every_task_runs_and_the_score_is_the_mean_of_tasks(empty_mirror):
    for task in GOLDS:
        write_task(empty_mirror, task, lengths=(10,) * (3 if task == "passage_count" else 1))
    samples = {sample.category: sample for sample in check_benchmark("longbench")}
    assert samples.keys() == GOLDS.keys()
    assert {
        t for t, sample in samples.items() if "question" not in sample.input
    } == WITHOUT_QUESTION
    assert samples["multi_news"].input["context"] == "Text 0.\nMore."
    assert [samples[t].params.max_tokens for t in ("hotpotqa", "trec", "vcsum")] == [32, 64, 512]
    with FakeServer("14") as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        (result,) = cli("run", "longbench", *model, "--output", "json").json["runs"][0][
            "benchmarks"
        ]
    assert result["score"] == pytest.approx(3 / 21, abs=1e-4)


def test_longbench_e_is_broken_down_by_length_or_by_task(empty_mirror):
    for task in GOLDS.keys() - NOT_IN_E.split():
        write_task(empty_mirror, f"{task}_e", lengths=(3999, 4000, 8000))
    alone = check_benchmark("longbench:trec_e")
    assert [sample.category for sample in alone] == ["0-4k", "4-8k", "8k+"]
    together = list(bench.load_samples("longbench:e"))
    assert len({sample.category for sample in together}) == 13
    assert {sample.id for sample in alone} < {sample.id for sample in together}
    assert {s.params.max_tokens for s in together if s.category == "trec_e"} == {64}


@pytest.mark.parametrize(
    ("task", "answers", "reply", "value"),
    [
        ("hotpotqa", ["Oslo", "the Port of Ash"], "Port Ash.", 0.8),
        ("hotpotqa", ["yes"], "yes indeed", 2 / 3),
        ("triviaqa", ["Ash"], "\n\nAsh\nPassage: more", 1),
        ("qasper", ["Ash"], "\n\nAsh\nPassage: more", 0.5),
        ("multifieldqa_zh", ["北京，上海。"], "上海！", 2 / 3),
        # That ROUGE counts distinct words, keeps their case, and splits at full stops.
        ("gov_report", ["tolls rose. ships left."], "ships left. tolls rose. tolls rose.", 1),
        ("gov_report", ["tolls rose"], "Tolls rose", 0.5),
        ("gov_report", ["tolls rose"], "...", 0),
        ("samsum", ["tolls rose"], "tolls rose\nDialogue: more", 1),
        ("vcsum", ["北京 上海"], "北京", 2 / 3),
        ("trec", ["Group of people"], "Group of people", 1),
        ("trec", ["City"], "City or People\nGroup", 0.5),
        ("trec", ["Group"], "Group of people", 1 / 3),
        ("lsht", ["City"], "city", 0),
        ("passage_count", ["14"], "14 of 30", 0.5),
        ("passage_count", ["14"], "140", 0),
        ("passage_retrieval_en", ["Paragraph 7"], "7", 1),
        ("passage_retrieval_zh", ["段落7"], "段落7和段落8", 0.5),
        ("lcc", ["x = 1"], "\n```python\n# next\n// line\nx = 1\ny = 2\n```", 1),
        ("repobench-p", ["x = 10"], "x = 2", 0.73),
        ("lcc", ["x = 1"], "# only a comment", 0),
    ],
)
def test_each_task_has_its_own_metric(task, answers, reply, value):
    extra = {"task": task, "all_classes": CLASSES}
    verdict = score("longbench", Sample(input="q", expected_output=answers, extra=extra), reply)
    assert verdict.value == pytest.approx(value, abs=1e-6)


def test_a_very_long_sentence_is_scored_and_not_given_nought():
    sample = Sample(input="q", expected_output="tolls rose", extra={"task": "qmsum"})
    assert score("longbench", sample, "tolls rose" + " again" * 3000).value == pytest.approx(0.8)


def test_a_row_of_no_known_task_is_refused():
    with pytest.raises(bench.BenchError, match="Its tasks: narrativeqa"):
        score("longbench", Sample(input="q", expected_output="a"), "a")


REAL = sorted(GOLDS.keys() - {"narrativeqa", "triviaqa", "lsht", "repobench-p"})


@pytest.mark.parametrize("task", REAL)
def test_real_rows(hub_mirror, task):
    samples = check_benchmark(f"longbench:{task}")
    assert len(samples) >= 3
    assert all(text.strip() for sample in samples for text in sample.input.values())


def test_v2_shows_the_choices_and_asks_for_the_phrase_that_is_scored(empty_mirror):
    row = {
        "_id": "abc",
        "domain": "Code",
        "sub_domain": "Repositories",
        "difficulty": "hard",
        "length": "short",
        "question": "Which module is unused?",
        **{f"choice_{letter}": f"module {letter.lower()}" for letter in "ABCD"},
        "answer": "C",
        "context": "import a, b, d",
    }
    write_file(empty_mirror, "zai-org/LongBench-v2", "data.json", json.dumps([row]))
    for name, limit in {"longbench-v2": 128, "longbench-v2:reasoning": 1152}.items():
        (sample,) = check_benchmark(name)
        assert "C. module c" in render_prompt(sample)[-1]["content"]
        assert "The correct answer is (X)" in render_prompt(sample)[-1]["content"]
        assert sample.params.max_tokens == limit


@pytest.mark.parametrize(
    ("reply", "official", "lenient"),
    [
        ("The correct answer is (C)", True, 1),
        ("**The correct answer is** C.", True, 1),
        ("The correct answer is (B)", False, 0),
        ("The correct answer is Clearly none", False, 0),
        ("the correct answer is (C)", False, 1),
        ("C", False, 1),
    ],
)
def test_v2_goes_by_the_authors_phrase_and_reports_what_that_loses(reply, official, lenient):
    extra = {"difficulty": "hard", "length": "long"}
    sample = Sample(input="q", choices=["w", "x", "y", "z"], expected_output="C", extra=extra)
    verdict = score("longbench_v2", sample, reply)
    assert verdict.value is official
    assert verdict.metrics == {
        "accuracy_hard": official,
        "accuracy_long": official,
        "lenient_accuracy": lenient,
    }
    assert bool(aggregate("longbench_v2", [verdict]).notes) == (lenient > official)


def test_v2_real_rows(hub_mirror):
    samples = check_benchmark("longbench-v2")
    assert (len(samples), len({sample.category for sample in samples})) == (8, 6)
