import re

import pytest

from bench_plugin_text.cues import (
    ANSWER_LINK,
    ANSWER_WORD,
    CHANGE_OF_MIND,
    before_further_questions,
)


@pytest.mark.parametrize(
    ("text", "announces"),
    [
        ("The answer is 4", True),
        ("Réponse : 4", True),
        ("答案是4", True),
        ("She answered: 4", False),
        ("The answer isn't 4", False),
    ],
)
def test_an_announcement_is_the_noun_and_its_link(text, announces):
    assert bool(re.search(ANSWER_WORD + ANSWER_LINK, text, re.IGNORECASE)) is announces


def test_an_adverb_in_passing_is_no_change_of_mind():
    assert re.search(CHANGE_OF_MIND, "Actually, it is 5", re.IGNORECASE)
    assert not re.search(CHANGE_OF_MIND, "They actually wait 5 days", re.IGNORECASE)


def test_the_text_before_an_invented_question_comes_first():
    reply = "It is 4.\n\nQuestion: And 3 + 3?\nAnswer: 6"
    assert list(before_further_questions(reply)) == ["It is 4.\n", reply]


@pytest.mark.parametrize("turn", ["\nUser: ", "\n### Human: ", "<|im_start|>user\n"])
def test_an_invented_turn_of_the_users_is_no_part_of_the_reply(turn):
    assert list(before_further_questions(f"It is 4.{turn}And 3 + 3?\nAssistant: 6")) == ["It is 4."]


def test_a_reply_that_opens_by_repeating_the_users_turn_is_kept():
    assert list(before_further_questions("\nUser: 2 + 2?\nAssistant: 4")) == [
        "User: 2 + 2?\nAssistant: 4"
    ]


@pytest.mark.parametrize("invented", ["", "\nUser: And a cat?\nAssistant: 38"])
def test_a_speakers_name_as_a_label_in_the_working_cuts_nothing(invented):
    working = "Chromosomes:\n**Human:** 46\n**Dog:** 78\nAnswer: 78"
    assert list(before_further_questions(working + invented)) == [working]
