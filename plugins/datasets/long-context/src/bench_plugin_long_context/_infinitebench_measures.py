"""Each InfiniteBench task's metric."""

from __future__ import annotations

import functools
import re
from decimal import Decimal

from bench.plugin import Sample, Score
from bench_plugin_hub.benchmark import LETTERS
from bench_plugin_long_context._measures import Measure, bare_chinese, best_f1, english_f1
from bench_plugin_summarization.rouge import rouge
from bench_plugin_text import excerpt, strip_decoration

_NO_NUMBER = Score(False, "the reply holds no number", no_answer=True)
_ANSWER_PHRASE = re.compile(r"(?:answer is:?|answer:|option is:?|\bis:)\s*(?:option\b)?", re.I)


def _verdict(right: bool, what: str, extracted: str) -> Score:
    return Score(right, f"{what} is {'right' if right else 'wrong'}", excerpt(extracted))


def _first_digits(reply: str, sample: Sample) -> Score:
    found = re.search("[0-9]+", reply)
    if found is None:
        return _NO_NUMBER
    return _verdict(found[0] in sample.references, "its first run of digits", found[0])


def _first_number(reply: str, sample: Sample) -> Score:
    found = re.search(r"\d+(?:\.\d+)?", reply)
    if found is None:
        return _NO_NUMBER
    right = Decimal(found[0]) in map(Decimal, sample.references)
    return _verdict(right, "its first number", found[0])


def _last_integer(reply: str, sample: Sample) -> Score:
    last = ["", *re.sub("[.`'\":]", " ", reply).split()][-1]
    if not re.fullmatch(r"[+-]?\d+", last):
        return Score(False, "the reply does not end with an integer", no_answer=True)
    return _verdict(Decimal(last) in map(Decimal, sample.references), "its last word", last)


def _spaced_words(text: str) -> str:
    words = re.sub("[:\"'.,?!{}]", " ", text).split()
    return f" {' '.join(words)} "


def _among_words(reply: str, sample: Sample, *, any_case: bool = False) -> Score:
    text, *wanted = (
        _spaced_words(each.upper() if any_case else each) for each in (reply, *sample.references)
    )
    right = any(answer.strip() and answer in text for answer in wanted)
    return Score(right, f"the answer is {'' if right else 'not '}among its words", excerpt(reply))


def _running_totals(reply: str, sample: Sample) -> Score:
    given, wanted = (re.findall("[0-9]+", text) for text in (reply, sample.references[0]))
    pairs = zip(map(Decimal, given), map(Decimal, wanted), strict=False)
    right = next((at for at, (a, b) in enumerate(pairs) if a != b), min(len(given), len(wanted)))
    reason = f"the first {right:,} of {len(wanted):,} totals are right"
    return Score(right / len(wanted), reason, excerpt(reply), no_answer=not given)


def _opening_choice(text: str, sample: Sample) -> str | None:
    """Return the option that the text opens with, by its own words or by its letter."""
    text = text.lstrip(" \n*`'\"([")
    options = zip(LETTERS, sample.choices, strict=False)
    # Longest first, and before letters: "A letter" and "parse_all" may be options.
    for letter, option in sorted(options, key=lambda pair: -len(pair[1])):
        words = strip_decoration(option)
        if len(words) > 1 and re.match(rf"{re.escape(words)}(?!\w)", text):
            return letter
    found = re.match(r"[A-D]\b", text)
    return found[0] if found else None


def _choice(reply: str, sample: Sample, *, anywhere: bool) -> Score:
    letter = _opening_choice(reply, sample)
    if letter is None and (phrase := _ANSWER_PHRASE.search(reply)):
        letter = _opening_choice(reply[phrase.end() :], sample)
    if letter is None and anywhere and (lone := re.search(r" ([A-D]) ", _spaced_words(reply))):
        letter = lone[1]
    if letter is None:
        return Score(False, "the reply names no option", no_answer=True)
    return _verdict(letter in sample.references, "its choice", letter)


def _rouge_lsum(reply: str, sample: Sample) -> Score:
    best = rouge(reply, sample.references, stem=False)["rouge_lsum_f1"]
    return Score(best, f"ROUGE-Lsum with the closest reference is {best:.2f}", excerpt(reply))


MEASURES: dict[str, Measure] = {
    "passkey": _first_digits,
    "number_string": _first_digits,
    "kv_retrieval": _among_words,
    "longbook_sum_eng": _rouge_lsum,
    "longbook_qa_eng": english_f1,
    "longbook_qa_chn": functools.partial(best_f1, tokens=bare_chinese),
    "longbook_choice_eng": functools.partial(_choice, anywhere=True),
    "longdialogue_qa_eng": functools.partial(_among_words, any_case=True),
    "math_find": _first_number,
    "math_calc": _running_totals,
    "code_run": _last_integer,
    "code_debug": functools.partial(_choice, anywhere=False),
}
