"""Choices that a reply announces, as in "Answer: B", a box, or "I'd go with B"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from bench_plugin_multiple_choice._naming import BOX, OPTION_WORD, Named
from bench_plugin_multiple_choice._reply import Choice, Reply
from bench_plugin_multiple_choice.cues import ANSWER_LINK, ANSWER_WORD, CHANGE_OF_MIND


class Force(IntEnum):
    """A statement replaces an earlier one of no greater force, or any after a change of mind."""

    PASSING = 0
    """As in "it's B". It counts only as a change of mind or as a conclusion."""
    OPINION = 1
    ANSWER = 2


class Statement(NamedTuple):
    start: int
    force: Force
    choice: Choice


_ADVERBS = (
    r"(?:,? (?:therefore|thus|then|still|indeed|most|more|likely|probably|clearly|definitely"
    r"|actually|really|simply|obviously|approximately|about|just|either|both),?){0,3}"
)
_ABOUT = r"(?: (?:choice|option|letter))?(?: (?:here|then)|(?: (?:to|for|among|from|that) [^\n.:]{1,80}?))?"
_BEST = r"(?:correct|right|best|final|closest|nearest|most \w{3,12}|only \w{3,12}|my)"
_CUE = re.compile(
    rf"(?:(?P<answer>{ANSWER_WORD}{_ABOUT}{_ADVERBS}(?:{ANSWER_LINK}| ?(?=[\n(\[]))|{BOX}"
    rf"|故选|应选|####(?= \(?[a-z]\)? ?(?:\n|$))"
    rf"|\b{_BEST} (?:option|choice|letter|response|selection){_ABOUT}{ANSWER_LINK}"
    rf"|(?:正确|正確)的?(?:选项|選項){ANSWER_LINK})"
    r"|(?P<opinion>\b(?:i|we)(?:'d|'ll|'m| am)?(?: \w{2,10}){0,3}? "
    r"(?:choose|chose|pick|select|selected|go with|going with|go for|opt for|say|answer|guess"
    r"|lean towards?)\b|\b(?:change|changing|switch|switching)(?: my (?:answer|choice))? to\b"
    rf"|\b{_BEST} (?:\w{{3,12}} )?\w{{3,14}}{_ABOUT}{ANSWER_LINK}"
    rf"|\b(?:option|choice|opción|opção|opzione|вариант|lösung|conclusion|solution){ANSWER_LINK}"
    r"|\b(?:correspond(?:s|ing) to|match(?:es|ing)|closest to|leaves)(?= (?:option|choice|answer|\())"
    r"|选择?|選択?)"
    r"|(?P<passing>\b(?:it|that)(?:'s| is| (?:must|should|has to) be)\b|\b(?:i meant?|make that)\b))"
    rf"{_ADVERBS}",
    re.IGNORECASE,
)
_PRAISED = re.compile(
    rf"(?<![\w(])(?:{OPTION_WORD} )?\(?[A-Z]\b(?=(?:[.):,]? ?[^\n.]{{0,80}}?)?"
    r" (?:is|would be|seems|must be)(?: \w{2,12}ly| therefore| indeed)? "
    r"(?:(?:the |my )(?:correct |right |best |final |closest |most \w{3,12} )?"
    r"(?:answer|option|choice|one)\b|(?:the )?(?:correct|right|best)(?: ?[.,!;\n]|$| because| since| as)))"
    r"|(?<![A-Za-z])[A-Z](?=\)?项?是?正确|\)?が正解)"
)
_PRAISE = re.compile(r"[ ,)\"]{0,3}(?:is|would|seems|must|项|是|正确|が)")
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assuming|might|may|tempting to)\b[^,;:]{0,40}\Z"
    r"|\b(?:wrong|incorrect|tempting|other|another|not(?: the| an?| think the| sure the)?) \Z|不\Z",
    re.IGNORECASE,
)
_NEGATED_VERB = re.compile(r"\b(?:not|never|cannot)\b|n't\b", re.IGNORECASE)
_CONCLUDING = re.compile(
    r"\b(?:therefore|thus|hence|so|overall|conclusion)\b|因此|所以", re.IGNORECASE
)
_CHANGE_OF_MIND = re.compile(rf"{CHANGE_OF_MIND}|\bno[,!]", re.IGNORECASE)
_SEVERAL = Choice(None, "the reply names several options")


def stated_choice(reply: Reply) -> Choice | None:
    """Return the statement that stands at the end, if the reply makes any."""
    standing: Statement | None = None
    for new in sorted([*_opening(reply), *_cued(reply), *_praised(reply)], key=lambda s: s[:2]):
        if standing is None:
            standing = new if new.force > Force.PASSING else None
        elif _changed_mind(reply, standing, new):
            standing = new._replace(force=standing.force)
        elif new.force >= standing.force:
            standing = new
    return standing.choice if standing else None


def _changed_mind(reply: Reply, old: Statement, new: Statement) -> bool:
    since = max(old.start, new.start - 250)
    return bool(_CHANGE_OF_MIND.search(reply.text, since, new.start + 20))


def _choice(reply: Reply, named: Named, how: str) -> Choice:
    if reply.options.another_follows(reply.text, named):
        return _SEVERAL
    return Choice(named.letter, f"by its text, {how}" if named.by_text else how)


def _opening(reply: Reply) -> Iterator[Statement]:
    """A reply that starts with a label, as in "B. Paris", answers before it explains."""
    text = reply.text
    named = reply.options.named_at(text, 0)
    if not named or reply.rejects(named) or any(x.listed and not x.start for x in reply.lines):
        return
    rest = text[named.end : named.end + 300]
    alone = re.match(r"[ .!。\"]{0,3}(?:\n|$)", rest)
    labelled = not named.by_text and re.match(r"[.,。、(]| ?[-–—(]| because| since", rest)
    # "A:" also stands for "Answer:", and "Option A says" opens a discussion.
    labelled = labelled or (not named.by_text and named.letter != "A" and rest.startswith(":"))
    discussed = text[:6].lower() in ("option", "choice") and re.match(r" [a-z]", rest)
    following = chr(ord(named.letter) + 1)
    runs_on = named.letter == "A" and re.match(rf"[^\n]*? \(?{following}[.)] ", rest)
    if (alone or labelled or named.marked) and not discussed and not runs_on:
        force = Force.OPINION if named.by_text else Force.ANSWER
        yield Statement(0, force, _choice(reply, named, "opening the reply"))


def _cued(reply: Reply) -> Iterator[Statement]:
    text, position = reply.text, 0
    while cue := _CUE.search(text, position):
        named = reply.options.named_at(text, cue.end())
        # A cue that leads nowhere may still hold the start of one that does.
        position = cue.end() if named else cue.start() + 1
        if not named or reply.rejects(named) or reply.opens_list_item(cue.end()):
            continue
        before = reply.sentence_before(cue.start())
        asks = text[named.end : named.end + 1] == "?"
        negated = cue["opinion"] and _NEGATED_VERB.search(cue[0][:20])
        # "Answer (A) says ..." only discusses an option.
        discussed = cue[0].lower().strip() == "answer" and re.match(
            r" [a-z]", text[named.end : named.end + 2]
        )
        if asks or negated or discussed or (cue[0] != BOX and _SUPPOSED.search(before)):
            continue
        force = Force[str(cue.lastgroup).upper()]
        final = cue[0] == BOX or "final " in f"{before[-6:]}{cue[0]}".lower()
        if named.by_text and not final:
            force = min(force, Force.OPINION)
        elif force < Force.ANSWER and _CONCLUDING.search(before):
            force = Force(force + 1)
        how = "marked as the answer" if cue[0] == BOX else f"after {cue[0].strip()!r}"
        yield Statement(cue.start(), force, _choice(reply, named, how))


def _praised(reply: Reply) -> Iterator[Statement]:
    """Statements that put the option first, as in "B is the correct answer"."""
    text = reply.text
    for found in _PRAISED.finditer(text):
        named = reply.options.named_at(text, found.start())
        if not named or named.by_text or not _PRAISE.match(text, named.end):
            continue
        before = reply.sentence_before(found.start())
        if reply.rejects(named) or _SUPPOSED.search(before) or before.endswith(("nor ", "or ")):
            continue
        force = Force.ANSWER if _CONCLUDING.search(before) else Force.OPINION
        yield Statement(found.start(), force, Choice(named.letter, "called the right one"))
