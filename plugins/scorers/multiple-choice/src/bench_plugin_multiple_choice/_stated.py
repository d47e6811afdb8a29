"""Choices that a reply announces, as in "Answer: B", a box, or "I'd go with B"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from bench_plugin_multiple_choice._naming import BOX, OPTION_WORD, Named
from bench_plugin_multiple_choice._reply import Choice, Reply
from bench_plugin_text.cues import ANSWER_LINK, ANSWER_WORD, CHANGE_OF_MIND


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
_ABOUT = (
    r"(?: (?:choice|option|letter))?"
    r"(?: (?:here|then)|(?: (?:to|for|among|from|that) [^\n.:]{1,80}?))?"
)
_BEST = r"(?:correct|right|best|final|closest|nearest|most \w{3,12}|only \w{3,12}|my)"
_CUE = re.compile(
    rf"(?:(?P<answer>(?:\b{_BEST} ){{0,2}}{ANSWER_WORD}{_ABOUT}{_ADVERBS}(?:{ANSWER_LINK}| ?"
    rf"(?=[\n(\[]))|{BOX}"
    r"|उत्तर(?= \S{1,3} है)"
    rf"|故选|应选|####(?= \(?[a-z]\)? ?(?:\n|$))"
    rf"|\b{_BEST} (?:option|choice|letter|response|selection){_ABOUT}{ANSWER_LINK}"
    rf"|(?:正确|正確)的?(?:选项|選項){ANSWER_LINK})"
    r"|(?P<opinion>\b(?:i|we)(?:'d|'ll|'m| am)?(?: \w{2,10}){0,3}? "
    r"(?:choose|chose|pick|select|selected|go with|going with|go for|opt for|say|answer|guess"
    r"|lean towards?)\b|\b(?:change|changing|switch|switching)(?: my (?:answer|choice))? to\b"
    rf"|\b{_BEST}(?: \w{{3,14}}){{0,2}}{_ABOUT}{ANSWER_LINK}"
    rf"|\b(?:option|choice|opción|opção|opzione|вариант|lösung|conclusion|solution){ANSWER_LINK}"
    r"|\b(?:correspond(?:s|ing) to|match(?:es|ing)|closest to|leaves)(?= (?:option|choice"
    r"|answer|\())"
    r"|选择?|選択?)"
    r"|(?P<passing>\b(?:it|that)(?:'s| is| (?:must|should|has to) be)\b|\b(?:i meant?|make that)\b"
    r"|\b(?:therefore|thus|hence|so|wait|correction|actually|rather)\b[,:]?))"
    rf"{_ADVERBS}",
    re.IGNORECASE,
)
_PRAISED = re.compile(
    rf"(?<![\w(])(?:{OPTION_WORD} )?\(?[A-Z]\b(?=(?:[.):,]? ?[^\n.]{{0,80}}?)?"
    r" (?:is|would be|seems|must be)(?: \w{2,12}ly| therefore| indeed)? "
    r"(?:(?:the |my )(?:correct |right |best |final |closest |most \w{3,12} )?"
    r"(?:answer|option|choice|one)\b|(?:the )?(?:correct|right|best)(?: ?[.,!;\n]|$| because"
    r"| since| as)))"
    r"|(?<![A-Za-z])[A-Z](?=\)?项?是?正确|\)?が正解)"
)
_PRAISE = re.compile(r"[ ,)\"]{0,3}(?:is|would|seems|must|项|是|正确|が)")
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assuming|might|may|tempting to|thought"
    r"|at first)\b[^,;:]{0,40}\Z"
    r"|\b(?:wrong|incorrect|tempting|other|another|not(?: the| an?| think the| sure the)?) \Z|不\Z",
    re.IGNORECASE,
)
_ANOTHER_CASE = re.compile(
    r"^\W*(?:however|but|though|note|alternatively)\W+(?:that )?if\b"
    r"|\bif\b.*\b(?:instead|meant?|were|had|asked)\b"
)
_NEGATED_VERB = re.compile(r"\b(?:not|never|cannot)\b|n't\b", re.IGNORECASE)
_CONCLUDING = re.compile(
    r"\b(?:therefore|thus|hence|so|overall|conclusion)\b|因此|所以", re.IGNORECASE
)
_CHANGE_OF_MIND = re.compile(rf"{CHANGE_OF_MIND}|\bno[,!]", re.IGNORECASE)
_SENTENCE_STOPS = re.compile(r"[ \")]{0,2}(?:[.!。\n]|$|, not |,? (?:because|since) | \()")
_DISCUSSION = re.compile(r"option|choice|statement|\(?.\)? (?:is|does|can|would)", re.IGNORECASE)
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
    if reply.options.alternative_to(reply.text, named):
        return _SEVERAL
    return Choice(named.letter, f"by its text, {how}" if named.by_text else how)


def _opening(reply: Reply) -> Iterator[Statement]:
    """A reply that starts with an option, as in "B. Paris", answers before it explains."""
    text = reply.text
    named = reply.options.named_at(text, 0)
    if not named or reply.calls_wrong(named) or any(x.listed and not x.start for x in reply.lines):
        return
    rest = text[named.end : named.end + 300]
    alone = re.match(r"[ .!。\"]{0,3}(?:\n|$)", rest)
    if named.by_text:
        recites = alone and reply.options.named_at(text, named.end + alone.end())
        yes_or_no = re.match(r"(?i)(?:yes|no|true|false),", text)
        opens = bool(alone or yes_or_no or rest.startswith(". ")) and not recites
    elif _DISCUSSION.match(text) and re.match(r" (?!because|since)[a-z]", rest):
        opens = False  # "Option A says ..." starts a discussion.
    else:
        # "A:" also stands for "Answer:".
        colon = rest.startswith(":") and named.letter != "A"
        set_off = re.match(r"[.,。、]| ?[-–—(]| because| since", rest)
        opens = bool(alone or named.marked or colon or set_off)
    if opens:
        force = Force.OPINION if named.by_text else Force.ANSWER
        yield Statement(0, force, _choice(reply, named, "opening the reply"))


def _cued(reply: Reply) -> Iterator[Statement]:
    text, position = reply.text, 0
    while cue := _CUE.search(text, position):
        named = reply.options.named_at(text, cue.end())
        if not named:
            # A cue that leads nowhere may still hold the start of one that does.
            position = cue.start() + 1
            continue
        position = (reply.options.alternative_to(text, named) or named).end
        if _is_meant(reply, cue, named):
            how = "marked as the answer" if cue[0] == BOX else f"after {cue[0].strip()!r}"
            yield Statement(cue.start(), _force(reply, cue, named), _choice(reply, named, how))


def _is_meant(reply: Reply, cue: re.Match[str], named: Named) -> bool:
    """Whether the option after a cue is put forward, not denied, supposed, asked or discussed."""
    after = reply.text[named.end : named.end + 12]
    if reply.calls_wrong(named) or reply.opens_list_item(cue.end()) or after.startswith("?"):
        return False
    variable = reply.text[named.end - 1].islower() and not (named.marked or named.by_text)
    if cue["passing"] and (variable or not _SENTENCE_STOPS.match(after)):
        return False
    if cue["opinion"] and _NEGATED_VERB.search(cue[0][:20]):
        return False
    if cue[0].lower().strip() == "answer" and re.match(r" [a-z]", after):
        return False
    return cue[0] == BOX or not _SUPPOSED.search(reply.sentence_before(cue.start()))


def _force(reply: Reply, cue: re.Match[str], named: Named) -> Force:
    force = Force[str(cue.lastgroup).upper()]
    lead_in = f"{reply.sentence_before(cue.start())}{cue[0]}".lower()
    if cue[0] == BOX or cue[0].lower().startswith("final "):
        return force
    sentence = f" {lead_in}{reply.sentence_after(cue.end())}"
    conditional = "would be" in cue[0] and re.search(r" (?:if|had|were) ", sentence)
    if named.by_text or conditional or _ANOTHER_CASE.search(lead_in):
        return min(force, Force.OPINION)
    return Force(force + 1) if force < Force.ANSWER and _CONCLUDING.search(lead_in) else force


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
