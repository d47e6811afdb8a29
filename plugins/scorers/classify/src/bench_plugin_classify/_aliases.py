"""Other words for the labels of natural language inference and fact verification."""

from __future__ import annotations

from collections.abc import Mapping

# In each group, those before the bar show that a file is of this kind. The rest also label other
# tasks ("neutral" sentiment, a "support" ticket), so they prove nothing.
_FOLLOWS = "entailment, entails, entailed, supports, supported | entail, support, yes, true"
_CONFLICTS = (
    "contradiction, contradicts, contradicted, refutes, refuted"
    " | contradict, contradictory, refute, refutation, no, false"
)
_UNDECIDED = (
    "not enough info, not enough information, not enough evidence, nei"
    " | neutral, neither, unknown, maybe, undetermined, inconclusive, unverifiable, not mentioned,"
    " no info, insufficient information, insufficient evidence, cannot be determined"
)
_DOES_NOT_FOLLOW = (
    "not entailment, non entailment, no entailment, not entailed"
    " | does not entail, not supported, unsupported"
)


def _spellings(phrases: str) -> set[str]:
    words = [phrase.split() for phrase in phrases.replace("|", ",").split(",")]
    return {joiner.join(phrase) for phrase in words for joiner in (" ", "_", "-", "")}


def built_in_aliases(labels: Mapping[str, str]) -> dict[str, str]:
    """Map spellings to labels, given the labels by their keys.

    A group of synonyms applies only if just one label is in it, so no two labels ever merge.
    """
    groups = (_FOLLOWS, _CONFLICTS, _UNDECIDED, _DOES_NOT_FOLLOW)
    if not any(_spellings(group.partition("|")[0]) & labels.keys() for group in groups):
        return {}
    follows, conflicts, undecided, does_not_follow = map(_spellings, groups)
    if not (conflicts | undecided) & labels.keys():
        # A two-way task puts both under "not entailment".
        does_not_follow |= conflicts | undecided
    aliases: dict[str, str] = {}
    for group in (follows, conflicts, undecided, does_not_follow):
        if len(members := group & labels.keys()) == 1:
            aliases |= dict.fromkeys(group, labels[members.pop()])
    return aliases
