import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench import BenchError
from bench.plugin import Sample
from bench.testing import score
from bench_plugin_hub.testing import check_benchmark, write_split

NO_DATE = {"day": "", "month": "", "year": ""}


def answer(number="", spans=(), **date):
    return {"number": number, "spans": list(spans), "date": NO_DATE | date}


def row(first, *others):
    validated = {key: [other[key] for other in others] for key in first}
    text = {
        "passage": "Ann and Bo sailed on 3 May.",
        "question": "Who sailed, and when?",
        "query_id": "q",
    }
    return {**text, "answer": first, "validated_answers": validated}


def verdict(expected, reply):
    found = score("drop", Sample(input="?", expected_output=expected), reply)
    return found.metrics["exact_match"], found.value


def test_every_annotators_answer_is_kept_and_blank_ones_are_not(empty_mirror):
    rows = [
        row(answer(spans=["Ann", "Bo"]), answer(), answer(spans=["Ann", "Bo"]), answer("2", ["x"])),
        row(answer(day="3", month="May"), answer(spans=["May; the third", "noon"])),
    ]
    write_split(empty_mirror, "EleutherAI/drop", "validation", rows)
    write_split(empty_mirror, "EleutherAI/drop", "train", [row(answer()), rows[0]])
    first, second = check_benchmark("drop", shots=1)
    assert first.expected_output == [["Ann", "Bo"], "2"]
    assert second.expected_output == ["3 May", ["May; the third", "noon"]]
    assert first.group == second.group is not None
    assert first.preamble[1]["content"] == "Answer: Ann; Bo"


@pytest.mark.parametrize(
    ("expected", "reply", "exact", "f1"),
    [
        ("1200", "1,200", 1, 1),
        ("12", "12.0", 1, 1),
        ("The Danes", "danes.", 1, 1),
        ("40-yard pass", "40 yard pass", 1, 1),
        ("40 yards", "50 yards", 0, 0),
        ("40", "40 yards", 0, 0.67),
        (["Ann", "Bo"], "Bo", 1, 1),
        ([["Ann", "Bo"]], "Bo", 0, 0.5),
        ([["Ann", "Bo"]], "Bo; Ann", 1, 1),
        ([["Ann", "Bo"]], "Ann; Bo; Cy", 0, 0.67),
        ([["Ann", "Bo"]], "Ann and Bo", 0, 0.25),
        # Pairing the best first would give 0.4.
        ([["x y z", "x"]], "x y; z", 0, 0.58),
        ("red; blue", "red; blue", 1, 1),
        ([["a; b", "c"]], '["c", "a; b"]', 1, 1),
        ("7", "They led by 7 at the half; then it rained.", 0, 0.2),
    ],
)
def test_the_metric(expected, reply, exact, f1):
    assert verdict(expected, reply) == (exact, f1)


@pytest.mark.parametrize(
    "reply",
    [
        "100 - 87.5 = 12.5; so:\nAnswer: 12.5",
        "Answer: 3\nNo, wait.\n**Final Answer:** 12.5.",
        "**Answer: 12.5**\n\nI hope that helps!",
        "### Answer:\n\n`12.5`",
        "The answer is: $\\boxed{12.5}$",
        "**12.5**",
    ],
)
def test_a_chat_models_answer_line_is_found(reply):
    assert verdict("12.5", reply) == (1, 1)


def test_bullets_under_the_label_are_spans():
    assert verdict([["Ann", "Bo"]], "Answer:\n- **Bo**\n- Ann\n\nBoth sailed.") == (1, 1)


@pytest.mark.parametrize("reply", ["", " ; ", "It is unclear. Answer:"])
def test_no_answer_scores_nothing_even_where_the_gold_normalises_to_nothing(reply):
    found = score("drop", Sample(input="?", expected_output="A"), reply)
    assert (found.value, found.no_answer) == (0, True)


@pytest.mark.parametrize("expected", [{"spans": ["Ann"]}, [[]], [[["Ann"]]]])
def test_a_reference_of_another_shape_is_refused(expected):
    with pytest.raises(BenchError, match="list of accepted answers"):
        verdict(expected, "Ann")


@given(st.text(), st.lists(st.text("ab1.-; ", min_size=1).map("x".__add__), min_size=1, max_size=3))
def test_any_reply_scores_between_nothing_and_full_marks(reply, spans):
    assert 0 <= verdict([spans], reply)[1] <= 1


def test_real_rows(hub_mirror):
    samples = check_benchmark("drop", shots=3)
    assert len(samples) == 152 > len({sample.group for sample in samples})
