import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_plugin_text import (
    contains_words,
    first_contained,
    split_words,
    squad_normalise,
    strip_decoration,
    token_overlap,
)


@pytest.mark.parametrize(
    ("reply", "reference"),
    [
        ("It is LIMA, of course", "Lima"),
        ("Not 17 but 7.", "7"),
        ("between 3-5 days", "5"),
        ("an F-16 jet", "16"),
        ("- 5", "5"),
        ("It fell to −4 °C", "-4"),
        ("答案是-4。", "-4"),
        ("about 12,500 people", "12500"),
        ("about 12500 people", "12,500"),
        ("It costs $36.00.", "36"),
        ("It is 42km away", "42"),
        ("the 1998/99 season", "1998"),
        ("Answer:7", "7"),
        ("No.7", "7"),
        ("written in C++17", "C++"),
        ("It runs on .NET.", ".NET"),
        ("**nitrous** oxide", "nitrous oxide"),
        ("_Dune_", "Dune"),
        ("select count(*)\n  from t", "SELECT COUNT(*) FROM t;"),
        ("Oslo is the capital", "Oslo."),
        ("Jean Paul Sartre", "Jean-Paul Sartre"),
        ("O’Brien’s book", "O'Brien"),
        ("C'est l'Italie", "Italie"),
        ("Cafe\u0301 noir", "café"),
        ("DIE STRASSE", "Straße"),
        ("İSTANBUL'da", "istanbul"),
        ("ΛΟΓΟΣ", "λογος"),
        ("H₂O", "H2O"),
        ("Kevlar™ fibre", "Kevlar"),
        ("首都是北京市", "北京"),
        ("在 1949 年", "1949年"),
        ("全长5千米", "5"),
        ("答案是Python。", "python"),
        ("８本です", "8"),
        ("수도는 서울입니다", "서울"),
        ("다리가 8개", "8"),
        ("เมืองหลวงคือกรุงเทพครับ", "กรุงเทพ"),
        ("राजधानी दिल्ली है।", "दिल्ली"),
        ("تقع بالقاهرة", "القاهرة"),
        ("العدد ٨", "8"),
        ("הוא גר בירושלים", "ירושלים"),
        ("Москва\u0301", "Москва"),
    ],
)
def test_a_reference_is_found(reply, reference):
    assert contains_words(reply, reference)


@pytest.mark.parametrize(
    ("reply", "reference"),
    [
        ("27", "7"),
        ("It is -5", "5"),
        ("It is −5", "5"),
        ("It is –5", "5"),
        ("答案是-5", "5"),
        ("a loss of -$5", "5"),
        ("a loss of -$5", "$5"),
        ("x=-5", "5"),
        ("10-5", "-5"),
        ("0.5", "5"),
        ("about .5", "5"),
        ("5.2", "5"),
        ("5,2 Meter", "5"),
        ("5.000 Euro", "5"),
        ("1,500", "500"),
        ("1,500", "1"),
        ("1/2", "2"),
        ("at 9:30", "9"),
        ("10²", "102"),
        ("10²", "10"),
        ("5½", "51"),
        ("5k", "5"),
        ("2*3*4", "234"),
        ("C++ and C#", "C"),
        ("type A+", "A"),
        ("I can't", "can"),
        ("It's iron", "S"),
        ("user_id", "id"),
        ("Austrian", "Austria"),
        ("cafe\u0301", "cafe"),
        ("Романов", "Роман"),
        ("भारतीय", "भारत"),
        ("十八", "八"),
        ("3万", "3"),
        ("インドネシア", "インド"),
        ("동서울", "서울"),
        ("anything", ""),
        ("anything at all", " "),
        ("", "x"),
    ],
)
def test_a_piece_of_another_word_or_number_is_not_found(reply, reference):
    assert not contains_words(reply, reference)


def test_the_first_reference_found_is_returned():
    assert first_contained("Holland, or the Netherlands", ["Belgium", "holland"]) == "holland"


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_any_reference_is_found_in_itself(text):
    assert contains_words(f"{text}\n", text) or not split_words(text)


@pytest.mark.parametrize(
    ("text", "bare"),
    [
        (' **"Refund."** \n', "Refund"),
        ("*refund*!", "refund"),
        ("```text\nrefund\n```", "refund"),
        ("```refund```", "refund"),
        ("## refund", "refund"),
        ("- **refund**", "refund"),
        ("« oui »", "oui"),
        ("「はい」。", "はい"),
        ("„ja“", "ja"),
        ("¡Sí!", "Sí"),
        ("C++.", "C++"),
        ("C#", "C#"),
        (".NET", ".NET"),
        ("-1", "-1"),
        ("> 50", "> 50"),
        ("_id", "_id"),
        ("A*", "A*"),
        ("?", "?"),
        ('"?"', "?"),
        ("***", "***"),
        ("", ""),
    ],
)
def test_decoration_goes_and_the_answer_stays(text, bare):
    assert strip_decoration(text) == bare


def test_words_are_split_in_any_script():
    assert split_words("naïve, हिन्दी 中文ok") == ["naïve", "हिन्दी", "中", "文", "ok"]


@given(st.lists(st.sampled_from(["The", "an", "A", " ", "’", "é", "x", *string.punctuation])))
def test_squad_normalisation_follows_its_definition(pieces):
    text = "".join(pieces)
    unpunctuated = "".join(char for char in text.lower() if char not in string.punctuation)
    expected = re.sub(r"\b(a|an|the)\b", " ", unpunctuated).split()
    assert squad_normalise(text) == " ".join(expected)


def test_overlap_counts_a_token_only_as_often_as_both_have_it():
    assert token_overlap(["a", "a", "a", "b"], ["a", "c"]) == pytest.approx((1 / 4, 1 / 2, 1 / 3))
    assert token_overlap([], []) == (0, 0, 0)


def test_a_space_before_a_degree_or_percent_sign_does_not_matter():
    assert contains_words("It boils at 100 °C.", "100°C")
    assert contains_words("About 15%.", "15 %")
    assert not contains_words("It boils at 1100 °C.", "100°C")


@pytest.mark.parametrize(
    ("reply", "reference", "found"),
    [
        ("It is 42.", "42.0", True),
        ("It is 42.0 kg", "42.00", True),
        ("$1,200", "$1,200.00", True),
        ("It is 42.5", "42.0", False),
        ("It is 1", "1.000", False),
        ("Version 1.1", "1.10", False),
    ],
)
def test_a_whole_number_is_found_without_its_zero_decimals(reply, reference, found):
    assert contains_words(reply, reference) is found
