"""ARC-Challenge, GPQA, HellaSwag and WinoGrande."""

from collections import Counter

import pytest

from bench import BenchError, load_samples
from bench.plugin import render_prompt
from bench.testing import FakeServer, cli
from bench_plugin_hub.testing import check_benchmark, write_file, write_split


def pairs(name):
    (sample,) = check_benchmark(name, method="loglikelihood")
    return list(map(tuple, sample.continuations))


def test_arc_letters_its_options_by_position(empty_mirror):
    choices = {"text": ["sand", "ice", "steam"], "label": ["1", "2", "3"]}
    row = {
        "id": "Made_1",
        "question": "What does water freeze to?",
        "choices": choices,
        "answerKey": "2",
    }
    write_split(empty_mirror, "allenai/ai2_arc", "test", [row], config="ARC-Challenge")
    (sample,) = check_benchmark("arc-challenge")
    assert (sample.id, sample.expected_output) == ("Made_1", "B")
    assert pairs("arc-challenge")[1] == ("Question: What does water freeze to?\nAnswer:", " ice")


def test_hellaswag_loses_its_markers_and_refuses_its_unlabelled_split(empty_mirror):
    row = {
        "activity_label": "Home",
        "ctx_a": "[header] How to boil rice [title] Rinse it. [step] Use cold water.",
        "ctx_b": "then YOU",
        "endings": ["[substeps] drain it.", "paint it.", "post it.", "wear it."],
        "label": "0",
        "source_id": "wikihow~1",
    }
    write_split(empty_mirror, "Rowan/hellaswag", "validation", [row])
    (sample,) = check_benchmark("hellaswag")
    assert (sample.expected_output, sample.choices[0]) == ("A", "drain it.")
    assert (sample.category, sample.group) == ("wikihow", "wikihow~1")
    context = "Home: How to boil rice. Rinse it. Use cold water. Then you"
    assert pairs("hellaswag")[:2] == [(context, "  drain it."), (context, " paint it.")]
    with pytest.raises(BenchError, match="no split 'test' that can be scored"):
        list(load_samples("hellaswag", split="test"))


def test_winogrande_weighs_what_follows_the_blank(empty_mirror):
    row = {
        "sentence": "The jar held the pea as the _ was tiny.",
        "option1": "jar",
        "option2": "pea",
        "answer": "2",
    }
    write_split(empty_mirror, "allenai/winogrande", "validation", [row], config="winogrande_xl")
    assert check_benchmark("winogrande")[0].expected_output == "B"
    start = "The jar held the pea as the "
    assert pairs("winogrande") == [(f"{start}jar", " was tiny."), (f"{start}pea", " was tiny.")]


@pytest.fixture
def gpqa(empty_mirror):
    header = (
        "Question,Correct Answer,Incorrect Answer 1,Incorrect Answer 2,Incorrect Answer 3,"
        "Explanation,Record ID,High-level domain,Subdomain\n"
    )
    rows = "".join(
        f'Spin of quux {n}? ,"half\n",one,two,None,Telltale,rec{n},Physics,Spin\n'
        for n in range(40)
    )
    card = "---\nconfigs:\n- config_name: gpqa_diamond\n  data_files: gpqa_diamond.csv\n---\n"
    write_file(empty_mirror, "Idavidrein/gpqa", "README.md", card)
    write_file(empty_mirror, "Idavidrein/gpqa", "gpqa_diamond.csv", header + rows)


def test_gpqa_is_shuffled_by_seed_and_shows_no_explanation(gpqa):
    samples = check_benchmark("gpqa")
    assert all(s.choices["ABCD".index(s.expected_output)] == "half" for s in samples)
    assert Counter(sample.expected_output for sample in samples).keys() == set("ABCD")
    assert "Telltale" not in str([(render_prompt(sample), sample.extra) for sample in samples])
    reseeded = list(load_samples("gpqa:diamond", seed=1))
    assert [s.id for s in reseeded] == [s.id for s in samples]
    assert [s.choices for s in reseeded] != [s.choices for s in samples]


@pytest.mark.parametrize("output", ["table", "json"])
def test_gpqa_questions_stay_out_of_reports(gpqa, output):
    with FakeServer("As quux spins, so:\nAnswer: A") as server:
        model = ("--model", "openai:fake", "--base-url", server.url)
        done = cli("run", "gpqa", *model, "--output", output)
    assert done.exit_code == 0
    assert "gpqa" in done.stdout
    assert "quux" not in done.stdout + done.stderr


@pytest.mark.parametrize("method", ["generate", "loglikelihood"])
@pytest.mark.parametrize(
    ("name", "rows"), [("arc-challenge", 1172), ("hellaswag", 40), ("winogrande", 1267)]
)
def test_real_rows(hub_mirror, name, rows, method):
    assert len(check_benchmark(name, method=method, shots=2)) == rows
