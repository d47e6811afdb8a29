"""The words with which a reply announces, withdraws or runs past its answer.

The constants are pieces of regular expressions, to be used without regard to case.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

ANSWER_WORD = (
    r"(?:\b(?:answer|ans|antwort|réponse|respuesta|resposta|risposta|antwoord|odpověď|odpowiedź"
    r"|svar(?:et)?|vastaus|válasz|răspuns(?:ul)?|cevap|yanıt|jawaban(?:nya)?|jawapan|jibu|đáp án"
    r"|ответ|відповідь|απάντηση|התשובה|الإجابة|الجواب|پاسخ|جواب)(?![^\W_])"
    r"|答案|答え|正解|回答|解答|答(?=[:：])|정답|답변|답(?=[은:])|คำตอบ|คําตอบ|उत्तर|উত্তর|సమాధానం|జవాబు)"
)
"""The noun "answer"."""

ANSWER_LINK = (
    r"(?: (?:finale?|correcte?|correcta|correta|corretta|đúng|sahihi|la mwisho|akhir|yang benar"
    r"|الصحيحة|الصحيح|النهائية|สุดท้าย))?"
    r"(?:[ \"']{0,2}[:：=]| ?(?:是|为|為|选|は|은|는|คือ)| [-–—](?= )"
    r"| (?:is|are|was|(?:would|should|must|will|seems to|appears to|has to) be|remains|becomes"
    r"|ist|lautet|est|es|sería|é|è|är|er|to|adalah|ni|là|это|هي|هو|হল|হলো)(?!\w))"
)
"""What joins that noun to the answer itself: "is", a colon, and their like."""

CHANGE_OF_MIND = (
    r"\b(?:wait|oops|sorry|actually)[,.!:…—]|\b(?:correction|(?:my|made an?) (?:mistake|error)"
    r"|scratch that|on (?:second thoughts?|reflection)|reconsider(?:ing)?|i meant?|i was wrong"
    r"|chang(?:e|ed|ing) my)\b|等等|不对|更正"
)
"""What a reply says before it replaces an earlier answer."""

_NEXT_QUESTION = r"\n[ #*]{0,6}\[?(?:Question|Q|Problem)(?: \d{1,3})?[*\]]{0,2}:"
_SPEAKER = (
    r"\n[ #*]{0,6}(?:(?P<user>User|USER|Human)|Assistant|ASSISTANT)\*{0,2}:"
    r"|(?P<token><\|im_start\|>user|<\|user\|>)"
)


def before_further_questions(reply: str) -> Iterator[str]:
    """Yield the parts of a reply in which to look for its answer, until one has it.

    A base model often goes on to invent questions and answer them, so the text before the first
    "Question:" line is tried first. Then comes the text up to the next, in case the first only
    restated the real question, and then the whole. A further turn of the user's, which the model
    has made up, is never part of it.
    """
    reply = _own_turn(reply.lstrip("\n")) or reply
    starts = (found.start() for found in re.finditer(_NEXT_QUESTION, reply))
    for _, start in zip(range(2), starts, strict=False):
        yield reply[:start]
    yield reply


def _own_turn(reply: str) -> str:
    """A line such as "Human: 46" may be part of the working, unless an assistant answers it."""
    asked = None
    for speaker in re.finditer(_SPEAKER, reply):
        if speaker["token"]:
            return reply[: speaker.start()]
        if speaker["user"]:
            asked = speaker.start()
        elif asked is not None:
            return reply[:asked]
    return reply
