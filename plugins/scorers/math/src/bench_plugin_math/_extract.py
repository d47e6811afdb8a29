"""Finding a reply's final answer: a box, a stated answer, or else the closing value."""

from __future__ import annotations

import re
from collections import deque
from typing import NamedTuple

from bench_plugin_math._boxes import boxes
from bench_plugin_math._notation import unify_characters
from bench_plugin_math._numbers import NUMBER_WORD
from bench_plugin_math._prose import MATHS, Prose
from bench_plugin_multiple_choice.cues import (
    ANSWER_LINK,
    ANSWER_WORD,
    CHANGE_OF_MIND,
    before_further_questions,
)

_LONGEST_SENTENCE = 700
_CALCULATOR_NOTE = re.compile(r"<<[^<>\n]{0,200}>>")
_BETWEEN_BOXES = re.compile(
    r"(?:[\s$,;]|\\[,; ()\[\]]|\\q?quad|\\text\{[ ,]*(?:and|or)?[ ]*\}|\band\b|\bor\b|[a-z](?:_\{?\d\}?)? ?=)*"
)
_CUE = re.compile(
    rf"(?P<final>\bfinal[ *]{{1,3}})?{ANSWER_WORD}(?: (?:to|for) [^\n.:]{{1,60}}?)?"
    rf"(?:,? (?:therefore|then|thus),?)?[*_]{{0,3}}(?:{ANSWER_LINK}| ?(?=\n))"
    r"|(?P<tag><(?:final_)?answer>|<\|begin_of_box\|>"
    # A Markdown heading such as "#### 2. Add them" is no answer.
    r"|####(?= ?[^\w\n]{0,3}[0-9][^ \n]{0,40}(?<![.:)])(?: [^\W\d]{1,20})?\.? ?(?:\n|$))"
    r"|(?<![^\n])(?-i:A):(?=[^\n]{1,40}\s*+\Z))",
    re.IGNORECASE,
)
_LEAD = re.compile(r"(?:[\s:：\"“>#]|[*_]{1,3}(?=[\s:])|[-•] (?=\D)){0,20}")
_SENTENCE = re.compile(rf"(?:{MATHS}|[^\n.!?。।<]|[.!?](?![\s*]|$)|<(?![/|]))+")
_SUPPOSED = re.compile(
    r"\b(?:if|whether|wrong|incorrect|check|verify) (?:\w+ ){0,3}\Z", re.IGNORECASE
)
_DENIED = re.compile(r"(?:not|correct|right|wrong|consistent|reasonable|the (?:sum|product) of)\b")
_AFTERWORD = re.compile(
    r"\n[ #*_(>-]{0,8}(?:(?:quick |double[- ])?check(?:ing)?|verif(?:y|ication)|note|explanation"
    r"|(?:to|let's|let me|we can) (?:double[- ])?(?:check|verify|confirm))\b",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(
    r"[\W_]{0,6}(?:therefore|thus|hence|so|in total|in conclusion)\b", re.IGNORECASE
)
_BOLD = re.compile(r"\*\*([^*\n]{1,120})\*\*")
_CHANGE_OF_MIND = re.compile(CHANGE_OF_MIND, re.IGNORECASE)


class Answer(NamedTuple):
    text: str
    how: str
    end: int = 0


def final_answer(reply: str, prose: Prose, *, truncated: bool) -> Answer | None:
    reply = _CALCULATOR_NOTE.sub("", unify_characters(reply))
    for part in before_further_questions(reply):
        boxed = _boxed(part)
        if answer := _stated(part, prose, after=boxed) or boxed:
            return answer
    # The number at which the working broke off is not an answer.
    return None if truncated else _closing(reply.strip(), prose)


def _boxed(reply: str) -> Answer | None:
    """Return the last box, with those that "and", "or" or a comma joins to it."""
    found = boxes(reply)
    if not found:
        return None
    run = [found.pop()]
    while found and len(run) < 20:
        between = reply[found[-1].end : run[0].start]
        joined = len(between) < 60 and re.search(r"(?<!\\),|and|or", between)
        if not joined or not _BETWEEN_BOXES.fullmatch(between):
            break
        run.insert(0, found.pop())
    return Answer(", ".join(dict.fromkeys(box.content for box in run)), "boxed", run[-1].end)


def _stated(reply: str, prose: Prose, after: Answer | None) -> Answer | None:
    """Return the last announced answer. Only a final or a corrected one replaces a box."""
    start = after.end if after else 0
    for cue in reversed(deque(_CUE.finditer(reply, start), maxlen=20)):
        before = reply[max(cue.start() - 250, start) : cue.start()]
        if _SUPPOSED.search(before[-40:]):
            continue
        if after and not (cue["final"] or _CHANGE_OF_MIND.search(before)):
            continue
        if text := _announced(reply[cue.end() : cue.end() + 2 * _LONGEST_SENTENCE], prose):
            return Answer(text, f"after {cue[0].strip(' *')!r}")
    return None


def _announced(rest: str, prose: Prose) -> str | None:
    lead = _LEAD.match(rest)
    rest = rest[lead.end() :] if lead else rest
    found = _SENTENCE.match(rest[:_LONGEST_SENTENCE])
    if not found or _DENIED.match(rest):
        return None
    sentence = found[0].strip(' "”')
    if sentence.count("{") < sentence.count("}"):
        sentence = sentence.rstrip('}" ')
    value = prose.value_in(sentence, announced=True)
    # "Answer: She has 3 bags. Each holds 4, so 12." is a heading over the working.
    opens_working = value and not sentence.lstrip("*_$\\ ([").startswith(
        value.lstrip("*_$\\ ([")[:3]
    )
    goes_on = re.search(r"[0-9]", _AFTERWORD.split(rest[found.end() :], maxsplit=1)[0])
    if goes_on and (
        rest.lstrip("*")[:3] in ("1. ", "1) ")
        or (opens_working and lead and _heads(lead[0], sentence))
    ):
        return None
    return value or _in_words(sentence)


def _heads(lead: str, sentence: str) -> bool:
    return "**" not in sentence and not re.match(
        r"(?:approximately|about|around|exactly|equal|that|[a-z] ?=)", sentence
    )


def _in_words(sentence: str) -> str | None:
    """Return an answer without digits, such as "five" or a name."""
    words = sentence.strip(" *_.")
    if number := re.match(NUMBER_WORD, words, re.IGNORECASE):
        return words if len(words.split()) <= 4 else number[0]
    evasive = re.search(
        r"(?i)\b(?:follows|below|unknown|unclear|cannot|can't|not|sorry)\b|:$", words
    )
    return words if 0 < len(words.split()) <= 2 and not evasive else None


def _closing(reply: str, prose: Prose) -> Answer | None:
    """Return the value that a reply with no stated answer leads with, stresses or ends on."""
    first_line = reply[:_LONGEST_SENTENCE].partition("\n")[0].strip()
    values = prose.values(first_line)
    alone = len(values) == 1 and re.fullmatch(
        r"[\W_]{0,4}|\W{0,3} \w{1,15}[.*]{0,3}", first_line.replace(values[0].text, "", 1)
    )
    if (
        alone
        and reply[len(first_line) :].startswith(("\n\n", " \n", "  \n"))
        and not first_line[0].isalpha()
        and "=" not in first_line
        and "#" not in first_line
        and not re.match(r"\W{0,3}1[.)] ", first_line)
    ):
        return Answer(values[0].text, "opening the reply")
    for afterword in _AFTERWORD.finditer(reply):
        resumed = _CONCLUSION.match(reply.rpartition("\n")[2][:40])
        if not resumed and re.search("[0-9]", reply[: afterword.start()]):
            reply = reply[: afterword.start()]
        break
    sentences = [m[0].strip() for m in _SENTENCE.finditer(reply[-4 * _LONGEST_SENTENCE :])]
    sentences = [s[-_LONGEST_SENTENCE:] for s in sentences if s.strip(" *")]
    valued = [s for s in sentences if prose.values(s)]
    if not valued:
        words = _in_words(sentences[0]) if len(sentences) == 1 else None
        return Answer(words, "the whole reply") if words else None
    stressed = [s for s in valued if _stresses_value(s, prose)]
    concluding = [s for s in valued[-2:] if _CONCLUSION.match(s) or s in stressed]
    if concluding and "=" not in valued[-1]:
        sentence = concluding[-1]
    elif stressed == valued[:1] and sentences[0] in stressed and not _CONCLUSION.match(valued[-1]):
        sentence = stressed[0]
    else:
        sentence = valued[-1]
    value = prose.value_in(sentence, announced=False)
    return Answer(value, "the closing value") if value else None


def _stresses_value(sentence: str, prose: Prose) -> bool:
    return any(
        prose.values(bold) and not re.search(r"(?i)^step|^\d+[.)] |:$", bold)
        for bold in _BOLD.findall(sentence + "**" * (sentence.count("**") % 2))
    )
