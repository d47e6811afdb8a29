"""IFEval's 25 kinds of instruction.

Each rule takes the reply and the instruction's kwargs, and returns what it found and whether that
will do. The rules keep the reference checker's quirks, so that scores compare with published ones.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from bench_plugin_ifeval._linguistics import language_of, sentences, word_tokens


class Finding(NamedTuple):
    followed: bool
    found: str


def _counted(count: int, things: str, relation: str, limit: int) -> Finding:
    met = {"less than": count < limit, "at least": count >= limit, "exactly": count == limit}
    return Finding(met[relation], f"{things}: {count}, wanted {relation} {limit}")


def _present(followed: object, thing: str) -> Finding:
    return Finding(bool(followed), f"{'has' if followed else 'lacks'} {thing}")


def _occurrences(text: str, keyword: str) -> int:
    return len(re.findall(re.escape(keyword), text, re.IGNORECASE))


def _parts(text: str, divider: str) -> list[str] | None:
    """Return the parts between dividers, or `None` if an inner one is blank."""
    parts = [part.strip() for part in text.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else None


def _existence(text: str, keywords: Sequence[str]) -> Finding:
    missing = [keyword for keyword in keywords if not _occurrences(text, keyword)]
    return _present(not missing, ", ".join(map(repr, missing or keywords)))


def _frequency(text: str, keyword: str, frequency: int, relation: str) -> Finding:
    return _counted(_occurrences(text, keyword.strip()), repr(keyword), relation, frequency)


def _forbidden_words(text: str, forbidden_words: Sequence[str]) -> Finding:
    used = [
        word
        for word in forbidden_words
        if re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)
    ]
    return Finding(not used, f"uses {', '.join(map(repr, used)) or 'none of them'}")


def _letter_frequency(text: str, letter: str, let_frequency: int, let_relation: str) -> Finding:
    return _counted(text.lower().count(letter.lower()), repr(letter), let_relation, let_frequency)


def _response_language(text: str, language: str) -> Finding:
    detected = language_of(text)
    return Finding(detected in (language, None), f"language: {detected or 'cannot be told'}")


def _number_sentences(text: str, num_sentences: int, relation: str) -> Finding:
    return _counted(len(sentences(text)), "sentences", relation, num_sentences)


def _number_words(text: str, num_words: int, relation: str) -> Finding:
    return _counted(len(re.findall(r"\w+", text)), "words", relation, num_words)


def _number_paragraphs(text: str, num_paragraphs: int) -> Finding:
    parts = _parts(text, "***")
    if parts is None:
        return Finding(False, "has a blank paragraph")
    return _counted(len(parts), "paragraphs", "exactly", num_paragraphs)


def _nth_paragraph_first_word(
    text: str, num_paragraphs: int, nth_paragraph: int, first_word: str
) -> Finding:
    paragraphs = [part.split(maxsplit=1) for part in text.split("\n\n")]
    count = _counted(sum(map(bool, paragraphs)), "paragraphs", "exactly", num_paragraphs)
    if not count.followed:
        return count
    opening = next(iter(paragraphs[nth_paragraph - 1]), "").lstrip("'").lstrip('"')
    word = re.split("[.,?!'\"]", opening, maxsplit=1)[0].lower()
    return Finding(word == first_word.lower(), f"paragraph {nth_paragraph} opens {word[:40]!r}")


def _number_placeholders(text: str, num_placeholders: int) -> Finding:
    count = len(re.findall(r"\[[^\[\]\n]*+\]", text))
    return _counted(count, "placeholders", "at least", num_placeholders)


def _postscript(text: str, postscript_marker: str) -> Finding:
    marker = postscript_marker.strip()
    pattern = r"\.\s?".join(map(re.escape, re.split(r"\.(?!$)", marker.lower())))
    return _present(re.search(pattern, text.lower()), repr(marker))


def _number_bullet_lists(text: str, num_bullets: int) -> Finding:
    # Counted apart, because a lone `*` takes the line after it along.
    count = sum(
        len(re.findall(rf"^[^\S\n]*+{bullet}.*", text, re.MULTILINE)) for bullet in (r"\*[^*]", "-")
    )
    return _counted(count, "bullets", "exactly", num_bullets)


def _constrained_response(text: str) -> Finding:
    given = any(f"My answer is {word}." in text for word in ("yes", "no", "maybe"))
    return _present(given, "one of the set phrases")


def _number_highlighted_sections(text: str, num_highlights: int) -> Finding:
    count = sum(
        bool(inside.strip())
        for stars in (r"\*", r"\*\*")
        for inside in re.findall(rf"{stars}([^*\n]*+){stars}", text)
    )
    return _counted(count, "highlights", "at least", num_highlights)


def _multiple_sections(text: str, section_spliter: str, num_sections: int) -> Finding:
    count = len(re.findall(rf"{re.escape(section_spliter.strip())}\s?\d+", text))
    return _counted(count, "sections", "at least", num_sections)


def _json_format(text: str) -> Finding:
    try:
        json.loads(
            re.sub(r"\A```(?:json|Json|JSON)?", "", text.strip()).removesuffix("```").strip()
        )
    except (ValueError, RecursionError) as error:
        return Finding(False, f"is not JSON: {error}")
    return Finding(True, "is JSON")


def _title(text: str) -> Finding:
    titles = (line.partition("<<")[2].rpartition(">>")[0] for line in text.split("\n"))
    return _present(any(title.lstrip("<").rstrip(">").strip() for title in titles), "a <<title>>")


def _two_responses(text: str) -> Finding:
    parts = _parts(text, "******") or []
    return _present(len(parts) == len(set(parts)) == 2, "two different responses")


def _repeat_prompt(text: str, prompt_to_repeat: str) -> Finding:
    repeats = text.strip().lower().startswith(prompt_to_repeat.strip().lower())
    return _present(repeats, "the request at its start")


def _end_checker(text: str, end_phrase: str) -> Finding:
    ends = text.strip().strip('"').lower().endswith(end_phrase.strip().lower())
    return _present(ends, f"the ending {end_phrase!r}")


def _quotation(text: str) -> Finding:
    text = text.strip()
    return _present(len(text) > 1 and text[0] == text[-1] == '"', "double quotes around it")


def _capital_word_frequency(text: str, capital_frequency: int, capital_relation: str) -> Finding:
    count = sum(map(str.isupper, word_tokens(text)))
    return _counted(count, "words in capitals", capital_relation, capital_frequency)


def _english_capital(text: str) -> Finding:
    return _response_language(text, "en") if text.isupper() else Finding(False, "not all capitals")


def _english_lowercase(text: str) -> Finding:
    return (
        _response_language(text, "en") if text.islower() else Finding(False, "not all lower case")
    )


def _no_comma(text: str) -> Finding:
    return _counted(text.count(","), "commas", "exactly", 0)


RULES: dict[str, Callable[..., Finding]] = {
    "keywords:existence": _existence,
    "keywords:frequency": _frequency,
    "keywords:forbidden_words": _forbidden_words,
    "keywords:letter_frequency": _letter_frequency,
    "language:response_language": _response_language,
    "length_constraints:number_sentences": _number_sentences,
    "length_constraints:number_words": _number_words,
    "length_constraints:number_paragraphs": _number_paragraphs,
    "length_constraints:nth_paragraph_first_word": _nth_paragraph_first_word,
    "detectable_content:number_placeholders": _number_placeholders,
    "detectable_content:postscript": _postscript,
    "detectable_format:number_bullet_lists": _number_bullet_lists,
    "detectable_format:constrained_response": _constrained_response,
    "detectable_format:number_highlighted_sections": _number_highlighted_sections,
    "detectable_format:multiple_sections": _multiple_sections,
    "detectable_format:json_format": _json_format,
    "detectable_format:title": _title,
    "combination:two_responses": _two_responses,
    "combination:repeat_prompt": _repeat_prompt,
    "startend:end_checker": _end_checker,
    "startend:quotation": _quotation,
    "change_case:capital_word_frequency": _capital_word_frequency,
    "change_case:english_capital": _english_capital,
    "change_case:english_lowercase": _english_lowercase,
    "punctuation:no_comma": _no_comma,
}
