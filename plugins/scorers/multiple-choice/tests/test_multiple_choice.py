import math

import pytest

from bench.plugin import BenchError, Response, Sample, SampleError
from bench.testing import aggregate, score
from bench_plugin_multiple_choice import bench_scorers

MultipleChoice = bench_scorers()["multiple_choice"]
FRUIT = ["fig", "Pear", "plum"]


def row(reference, choices=FRUIT, **fields):
    return Sample(**{"input": "Which?", **fields}, expected_output=reference, choices=choices)


@pytest.mark.parametrize("reference", ["B", "b", "(B)", " B. ", "B) pear", "pear", ["A", "B"]])
def test_a_reference_may_name_its_option_in_any_clear_way(reference):
    assert score("multiple_choice", row(reference), "B").value is True
    assert score("multiple_choice", row(reference), "C").value is False


def test_a_verdict_says_what_was_chosen_and_why():
    verdict = score("multiple_choice", row("B"), "The answer is C.")
    assert (verdict.extracted, verdict.no_answer) == ("C", False)
    assert verdict.reason == "chose C (after 'answer is'), but expected B"


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (row("1"), "reference=index0"),
        (row("2", ["1", "2", "3"]), "reference=text"),
        (row("D"), "none of the options A to C"),
        (row("B) plum"), "none of the options"),
        (row("plumm"), "Did you mean 'plum'"),
        (row([]), "no answer in it"),
        (row("A", ["only"]), "2 to 26"),
        (row("A", [str(n) for n in range(27)]), "2 to 26"),
        (row("pear", ()), "no options"),
    ],
)
def test_an_unclear_row_is_refused_with_a_remedy(sample, message):
    with pytest.raises(BenchError, match=message):
        score("multiple_choice", sample, "A")


@pytest.mark.parametrize(("kind", "letter"), [("index0", "C"), ("index1", "B"), ("text", "A")])
def test_an_option_says_how_a_number_is_meant(kind, letter):
    sample = row("2", ["2", "4", "8"])
    assert score("multiple_choice", sample, letter, options={"reference": kind}).value is True


def test_an_index_outside_the_options_is_refused():
    with pytest.raises(BenchError, match="from 1 to 3"):
        score("multiple_choice", row("0"), "A", options={"reference": "index1"})


def test_in_a_file_of_texts_a_number_or_a_letter_is_a_text_too():
    corpus = [row("2", ["2", "4", "8"]), row("C", ["C", "Go", "Rust"]), row("plum")]
    for sample in corpus[:2]:
        assert score("multiple_choice", sample, "Answer: A", corpus=corpus).value is True


@pytest.mark.parametrize(
    "question",
    [
        "Which?\nA. fig\nB. pear\nC. plum\nAnswer with a letter.",
        "Which? (a) fig (b) pear (c) plum",
        "Example:\nA) x\nB) y\nC) z\nD) w\nAnswer: D\n\nWhich?\nA) fig\nB) pear\nC) plum",
        [{"role": "user", "content": "Which?\nA: fig\nB: pear\nC: plum"}],
        {"question": "Which?", "options": "A. fig, B. pear, C. plum"},
    ],
)
def test_options_written_in_the_input_serve_as_choices(question):
    sample = row("B", (), input=question)
    assert score("multiple_choice", sample, "It is the pear.").value is True
    assert score("multiple_choice", sample, "Answer: D").no_answer
    assert MultipleChoice().claim([sample]) > 0.5


def test_with_no_options_in_sight_any_letter_counts():
    assert score("multiple_choice", row("F", ()), "I think the answer is F.").value is True


def test_it_claims_choices_but_not_grades():
    assert MultipleChoice().claim([row("1")]) == 0.9
    assert MultipleChoice().claim([row("A", (), input="Grade this essay.")]) == 0


def test_the_ideal_reply_passes():
    sample = row("plum")
    assert score("multiple_choice", sample, MultipleChoice().ideal_reply(sample)).value is True


WEIGHED = row("B", ["x", "y"], continuations=[("Q", " a"), ("Q", " abc")])


@pytest.mark.parametrize(("metric", "letter"), [("accuracy", "A"), ("acc", "A"), ("acc_norm", "B")])
def test_log_probabilities_give_acc_and_acc_norm(metric, letter):
    # Were the leading space counted, A would also win per character: -1/2 against -2.5/4.
    verdict = score(
        "multiple_choice", WEIGHED, Response(logprobs=(-1.0, -2.5)), options={"metric": metric}
    )
    assert (verdict.extracted, verdict.value) == (letter, letter == "B")
    assert verdict.metrics == {"acc": 0.0, "acc_norm": 1.0}
    assert MultipleChoice(metric=metric).traits().metric == metric


@pytest.mark.parametrize("logprobs", [(-1.0,), (math.nan, -1.0), (-math.inf, -math.inf)])
def test_log_probabilities_that_rank_nothing_are_an_error(logprobs):
    with pytest.raises(SampleError):
        score("multiple_choice", WEIGHED, Response(logprobs=logprobs))


def test_acc_norm_is_never_reported_for_written_replies():
    with pytest.raises(BenchError, match="--method loglikelihood"):
        score("multiple_choice", row("B"), "B", options={"metric": "acc_norm"})
    with pytest.raises(SampleError, match="log-probabilit"):
        score("multiple_choice", WEIGHED, "B", options={"metric": "acc_norm"})


@pytest.mark.parametrize(
    ("references", "replies", "noted"),
    [("ABC" * 4, "B" * 12, True), ("ABC" * 4, "BCA" * 4, False), ("B" * 12, "B" * 12, False)],
)
def test_one_letter_for_everything_is_pointed_out(references, replies, noted):
    scores = [score("multiple_choice", row(a), b) for a, b in zip(references, replies, strict=True)]
    notes = aggregate("multiple_choice", scores).notes
    assert ["chose B for 12 of 12" in note for note in notes] == [True] * noted
