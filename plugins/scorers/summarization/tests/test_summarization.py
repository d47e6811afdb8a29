import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bench.plugin import Sample
from bench.testing import aggregate, score
from bench_plugin_summarization import bench_scorers


def verdict(reference, reply, **options):
    sample = Sample(input="", expected_output=reference)
    return score("summarization", sample, reply, options=options)


@pytest.mark.parametrize(
    ("reference", "reply", "correct"),
    [
        ("Rain closed the bridge.", "The BRIDGE closed!", True),
        ("Rain closed the bridge.", "the bridge", False),
        ("no no no no more rain", "no", False),
        (["Storm", "Rain closed the bridge."], "rain closed a bridge", True),
        ("Дождь закрыл мост.", "Мост закрыл дождь", True),
        ("大雨导致桥梁关闭", "桥梁因大雨关闭", True),
        ("大雨导致桥梁关闭", "今天天气很好", False),
    ],
)
def test_over_half_of_the_distinct_words_are_needed(reference, reply, correct):
    assert verdict(reference, reply).value is correct


@pytest.mark.parametrize(
    ("reference", "reply"), [("мост закрыт", "мост открыт"), ("桥关", "桥开"), ("पुल बंद", "पुल खुला")]
)
def test_rouge_counts_words_of_other_scripts(reference, reply):
    assert verdict(reference, reply).metrics["rouge_l_f1"] == 0.5


TEXTS = st.lists(st.sampled_from([*"abcd\n", "Runs", "running", "café", "it's"]), max_size=40)


@settings(max_examples=300)
@given(st.lists(TEXTS, min_size=1, max_size=2), TEXTS, st.booleans())
@example([["a"]], [], False)
def test_rouge_equals_rouge_score(references, reply, stem):
    rouge_scorer = pytest.importorskip("rouge_score.rouge_scorer")
    references, reply = [" ".join([*words, "z"]) for words in references], " ".join(reply)
    theirs = rouge_scorer.RougeScorer(["rouge1", "rouge2", "rougeL", "rougeLsum"], stem)
    expected = [found.fmeasure for found in theirs.score_multi(references, reply).values()]
    assert list(verdict(references, reply, stem=stem).metrics.values()) == pytest.approx(expected)


def test_the_geometric_mean_is_of_the_means():
    options = {"metric": "rouge_geomean"}
    scores = [verdict("a b", reply, **options) for reply in ("a b", "b a")]
    headline = aggregate("summarization", scores, options=options).metrics["rouge_geomean"]
    assert headline == pytest.approx((1 * 0.5 * 0.75) ** (1 / 3))


def test_a_rouge_figure_can_be_the_headline():
    assert verdict("a b", "b a", metric="rouge_l_f1").value == 0.5


def test_an_empty_reply_is_no_answer_and_a_wordless_reference_is_unscored():
    assert (verdict("a b", " ").value, verdict("a b", " ").no_answer) == (False, True)
    assert verdict("...", "a b").value is None


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        ("Summarise: it rained.", True),
        ("It rained. " * 50, True),
        ("It rained. " * 50 + "Why?", False),
    ],
)
def test_summaries_are_claimed_and_long_answers_are_not(text, claimed):
    sample = Sample(input=text, expected_output="It rained all day and all night in the town.")
    assert (bench_scorers()["summarization"]().claim([sample]) > 0.1) is claimed
