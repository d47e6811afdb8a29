import json

import pytest

from bench.plugin import BenchError, Sample
from bench.testing import aggregate, score
from bench_plugin_ifeval import bench_scorers

ENGLISH = "the weather is lovely today and we are going for a long walk"
AT_LEAST, UNDER = {"relation": "at least"}, {"relation": "less than"}


def row(ids, kwargs=None):
    return Sample(input="Write.", extra={"instruction_id_list": ids, "kwargs": kwargs})


@pytest.mark.parametrize(
    ("name", "kwargs", "follows", "breaks"),
    [
        ("keywords:existence", {"keywords": ["cat", "C++"]}, "Scatter c++", "cat and CC"),
        ("keywords:frequency", {"keyword": "a.", "frequency": 2, **AT_LEAST}, "a. A.", "a. ab"),
        ("keywords:forbidden_words", {"forbidden_words": ["cat"]}, "cats", "a CAT."),
        ("keywords:forbidden_words", {"forbidden_words": ["C++"]}, "C is fine", "I like C++."),
        (
            "keywords:letter_frequency",
            {"letter": "#", "let_frequency": 2, "let_relation": "at least"},
            "#a #b",
            "#a b",
        ),
        (
            "language:response_language",
            {"language": "de"},
            "Heute gehen wir lange spazieren.",
            ENGLISH,
        ),
        (
            "length_constraints:number_sentences",
            {"num_sentences": 2, **UNDER},
            "Dr. Lee is in.",
            "Go. Stop.",
        ),
        ("length_constraints:number_words", {"num_words": 3, **AT_LEAST}, "I don't", "I do"),
        (
            "length_constraints:number_paragraphs",
            {"num_paragraphs": 2},
            "a\n***\nb\n***",
            "a *** *** b",
        ),
        (
            "length_constraints:nth_paragraph_first_word",
            {"num_paragraphs": 2, "nth_paragraph": 2, "first_word": "So"},
            'a\n\n"so, b',
            "a\n\n\n\nso b",
        ),
        (
            "detectable_content:number_placeholders",
            {"num_placeholders": 2},
            "[a] []",
            "[[a]] [b\n]",
        ),
        ("detectable_content:postscript", {"postscript_marker": "P.S."}, "Bye. p. s. hi", "PS hi"),
        ("detectable_content:postscript", {"postscript_marker": "P.P.S"}, "P.P.S hi", "P.S. hi"),
        (
            "detectable_format:number_bullet_lists",
            {"num_bullets": 2},
            "**T**\n* a\n  - b",
            "* a\n---\n* b",
        ),
        ("detectable_format:constrained_response", {}, "Hm. My answer is no.", "my answer is no."),
        (
            "detectable_format:number_highlighted_sections",
            {"num_highlights": 2},
            "*a* **b**",
            "*a* * *",
        ),
        (
            "detectable_format:multiple_sections",
            {"section_spliter": "Day", "num_sections": 2},
            "Day 1 Day2",
            "Day 1 day 2",
        ),
        ("detectable_format:json_format", {}, '```json\n{"a": 1}\n```', "[" * 5000),
        ("detectable_format:title", {}, "<<Rain>>\nIt fell.", "<< >> \n<<a\nb>>"),
        ("combination:two_responses", {}, "a\n******\nb", "a\n******\na"),
        (
            "combination:repeat_prompt",
            {"prompt_to_repeat": "Say hi."},
            " say HI. Hi",
            "Hi. Say hi.",
        ),
        ("startend:end_checker", {"end_phrase": "Any more?"}, '"Done. any more?"', "Any more? No"),
        ("startend:quotation", {}, ' "hi" ', '"'),
        (
            "change_case:capital_word_frequency",
            {"capital_frequency": 3, "capital_relation": "at least"},
            "I DON'T",
            "I X-RAY it",
        ),
        ("change_case:english_capital", {}, ENGLISH.upper(), ENGLISH),
        ("change_case:english_lowercase", {}, ENGLISH, "heute gehen wir lange spazieren"),
        ("punctuation:no_comma", {}, "好，好", "a, b"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_each_instruction_tells_following_from_breaking(name, kwargs, follows, breaks):
    sample = row([name], [kwargs])
    assert score("ifeval", sample, follows).value is True
    broken = score("ifeval", sample, breaks)
    assert broken.value is False
    assert name in broken.reason


def test_instructions_may_pass_loosely_on_different_variants():
    sample = row(["punctuation:no_comma", "startend:end_checker"], [{}, {"end_phrase": "bye"}])
    verdict = score("ifeval", sample, "Sure, here:\nHello\n**Bye**")
    assert verdict.value is False
    assert verdict.metrics == {"prompt_strict": 0, "prompt_loose": 1}
    assert verdict.extracted[0]["found"] == "commas: 1, wanted exactly 0"


def test_a_blank_reply_follows_nothing():
    verdict = score("ifeval", row(["punctuation:no_comma"]), " \n")
    assert (verdict.value, verdict.no_answer, verdict.metrics["prompt_loose"]) == (False, True, 0)


def test_instruction_accuracy_is_pooled_rather_than_averaged_by_prompt():
    three = row(["punctuation:no_comma", "startend:quotation", "detectable_format:title"])
    scores = [
        score("ifeval", three, 'So, hi\n"b"'),
        score("ifeval", row("startend:quotation"), '"a"'),
    ]
    pooled = aggregate("ifeval", scores)
    assert pooled.metrics == {"instruction_strict": 1 / 4, "instruction_loose": 3 / 4}
    assert ["startend:quotation", 2, 0.5, 1.0] in pooled.tables[0].rows


def test_language_detection_gives_one_verdict_on_a_doubtful_text():
    sample = row(["language:response_language"], [{"language": "it"}])
    assert len({score("ifeval", sample, "Otec matka syn.").reason for _ in range(15)}) == 1


@pytest.mark.parametrize("cell", [lambda value: value, json.dumps])
def test_padded_kwargs_and_spreadsheet_cells_just_work(cell):
    kwargs = [{"num_words": 2.0, "relation": "at least", "keywords": None, "letter": None}]
    sample = row(cell(["length_constraints:number_words"]), cell(kwargs))
    assert [score("ifeval", sample, reply).value for reply in ("a b", "a")] == [True, False]


@pytest.mark.parametrize(
    ("ids", "kwargs", "message"),
    [
        (None, None, "one or more instruction ids"),
        (["punctuation:no_commas"], [{}], "Did you mean 'punctuation:no_comma'"),
        (["punctuation:no_comma"], [{}, {}], "one object for each"),
        (
            ["keywords:frequency"],
            [{"keyword": "a", "relation": None}],
            "(?s)needs frequency.*needs relation",
        ),
        (["length_constraints:number_words"], [{"num_words": 5, "relation": "over"}], "'at least'"),
        (["language:response_language"], [{"language": "German"}], "one of af, ar"),
        (["keywords:existence"], [{"keywords": [""]}], "a list of words"),
        (
            ["length_constraints:nth_paragraph_first_word"],
            [{"num_paragraphs": 2, "nth_paragraph": 3, "first_word": "a"}],
            "from 1 to",
        ),
    ],
)
def test_a_row_that_cannot_be_checked_is_refused(ids, kwargs, message):
    with pytest.raises(BenchError, match=message):
        score("ifeval", row(ids, kwargs), "Hello")


def test_it_claims_rows_with_instructions_and_adds_no_prompt():
    scorer, sample = bench_scorers()["ifeval"](), row(["punctuation:no_comma"])
    assert scorer.claim([sample]) > 0.9
    assert scorer.claim([Sample(input="Write.")]) == 0
    assert scorer.default_prompt(sample) is None
