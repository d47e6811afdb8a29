import pytest

from bench.plugin import Corpus, Response, Sample
from bench.testing import aggregate, score
from bench_plugin_classify import bench_scorers

REFERENCES = (["art", "law"], ["food, drink", "rock and roll"], [], "law; art")
SAMPLES = [Sample(input="", expected_output=reference) for reference in REFERENCES]


def verdict(row, reply):
    return score("multilabel", SAMPLES[row], reply, corpus=SAMPLES)


@pytest.mark.parametrize(
    "reply",
    [
        "Law, art.",
        "art and law",
        "art, and law",
        '"art", "law"',
        '"art, law"',
        "**art**, **law**",
        "**art, law**",
        '```json\n["law", "art", "law"]\n```',
        "```\nlaw\nart\n```",
        "['law', 'art']",
        '{"labels": ["law", "art"]}',
        "- art\n- law\n",
        "* art\n* law",
        "1. art\n2. law",
        "art、law。",
    ],
)
def test_the_set_may_be_written_in_any_usual_way(reply):
    assert verdict(0, reply).value is True


def test_labels_may_hold_separators():
    assert verdict(1, "rock and roll, food, drink").value is True


def test_a_reference_may_be_a_list_in_a_cell():
    assert verdict(3, "art, law").value is True


def test_a_wrong_set_says_how_and_gets_part_marks():
    found = verdict(0, "art, gossip")
    assert (found.value, found.metrics["f1"]) == (False, 0.5)
    assert found.reason == "missing: law; unexpected: gossip"


@pytest.mark.parametrize(
    ("reply", "correct"),
    [("None.", True), ("[]", True), ("", True), ("art", False), (Response(truncated=True), False)],
)
def test_the_empty_set(reply, correct):
    assert verdict(2, reply).value is correct


def test_prose_is_no_answer():
    assert verdict(0, "I cannot tell.").no_answer


def test_f1_over_labels():
    metrics = aggregate("multilabel", [verdict(0, "art"), verdict(2, "art")]).metrics
    assert metrics == pytest.approx({"macro_f1": 1 / 3, "micro_f1": 1 / 2})


def test_the_prompt_lists_the_whole_files_labels():
    scorer = bench_scorers()["multilabel"]().prepare(Corpus(SAMPLES))
    assert '"art", "food, drink", "law", "rock and roll"' in scorer.default_prompt(SAMPLES[2])


def test_the_ideal_reply_is_right():
    scorer = bench_scorers()["multilabel"]().prepare(Corpus(SAMPLES))
    assert all(verdict(row, scorer.ideal_reply(s)).value for row, s in enumerate(SAMPLES))
