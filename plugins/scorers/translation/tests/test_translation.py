import pytest
import sacrebleu

from bench.plugin import Corpus, Sample
from bench.testing import aggregate, score
from bench_plugin_translation import bench_scorers

Translation = bench_scorers()["translation"]


def rows(*references):
    return [Sample(input="", expected_output=reference) for reference in references]


@pytest.mark.parametrize(
    ("reply", "correct"),
    [(" Un cafe\u0301.\n", True), ("Un express.", True), ("un café.", False), ("Un cafe.", False)],
)
def test_exact_match_forgives_only_spaces_and_composition(reply, correct):
    assert score("translation", *rows(["Un café.", "Un express."]), reply).value is correct


@pytest.mark.parametrize(
    ("tokenizer", "references", "replies"),
    [
        ("13a", ["The train leaves at nine.", "Good night."], ["The train leaves at ten.", ""]),
        ("zh", ["火车九点从北京出发。", "晚安。"], ["火车十点从北京出发。", "晚上好。"]),
        (
            "char",
            ["電車は九時に出ます。", "おやすみ。"],
            ["電車は十時に出ます。", "おやすみなさい。"],
        ),
        ("char", ["รถไฟออกเก้าโมง"], ["รถไฟออกสิบโมง"]),
    ],
)
def test_corpus_scores_are_sacrebleus_with_a_fitting_tokeniser(tokenizer, references, replies):
    samples = rows(*references)
    scorer = Translation().prepare(Corpus(samples))
    scores = [score(scorer, sample, reply) for sample, reply in zip(samples, replies, strict=True)]
    assert scorer.tokenizer == tokenizer
    assert aggregate(scorer, scores).metrics == pytest.approx(
        {
            "bleu": sacrebleu.corpus_bleu(replies, [references], tokenize=tokenizer).score,
            "chrf": sacrebleu.corpus_chrf(replies, [references]).score,
        }
    )


def test_a_mix_of_languages_is_tokenised_row_by_row():
    samples = rows("火车九点从北京出发", "Der Zug fährt ab")
    found = score(
        "translation", samples[0], "火车九点出发", corpus=samples, options={"metric": "bleu"}
    )
    assert 20 < found.value < 100


def test_bleu_as_the_headline_runs_to_100():
    assert (
        score("translation", *rows("Guten Tag"), "Guten Tag", options={"metric": "bleu"}).value
        == 100
    )
    assert Translation("bleu").traits().range == (0, 100)


def test_close_replies_that_exact_match_rejects_get_a_note():
    scores = [score("translation", *rows("Guten Tag, Anna."), "Guten Tag Anna")]
    assert "metric=chrf" in aggregate("translation", scores).notes[0]


def test_replies_in_another_language_get_a_note():
    scores = [score("translation", *rows("Bore da"), "Guten Morgen")]
    assert "language=NAME" in aggregate("translation", scores).notes[0]


def test_the_prompt_names_the_rows_language():
    sample = Sample(input="Hello", extra={"target_language": "Welsh"})
    assert "into Welsh" in Translation(language="Irish").default_prompt(sample)


@pytest.mark.parametrize(
    ("text", "claimed"),
    [("Translate to Welsh: hello", True), ("Translate to SQL: all users", False)],
)
def test_requests_for_a_human_language_are_claimed(text, claimed):
    assert (Translation().claim([Sample(input=text, expected_output="x")]) > 0.1) is claimed
