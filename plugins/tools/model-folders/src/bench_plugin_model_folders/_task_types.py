"""Which files follow the model's task type, and which get one of their own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from bench import BenchError, registry
from bench.plugin import Corpus, Scorer
from bench_plugin_model_folders._config import for_the_core
from bench_plugin_model_folders._folder import Folder
from bench_plugin_model_folders._record import is_one_task_type
from bench_plugin_model_folders._survey import Survey

LOOKS_LIKE = "looks_like"
"""The key under which the record hashes what a file looked like."""
NAMED = "named"
"""The key under which it hashes whether the model's task type was named, or was `auto`."""

# Scorers' claims on a file.
_SURE = 0.5
_UNMISTAKABLE = 0.9


def model_task_type(folder: Folder) -> str | None:
    task_type: str | None = for_the_core(folder.written()).get("task_type")
    return task_type


def commonest_kind(folder: Folder, surveys: Mapping[str, Survey]) -> str:
    """Stands in for the model's task type where that is `auto`. Once chosen it stays, if it can."""
    kinds = Counter(s.looks_like for s in surveys.values() if s.takes_shared_map)
    kinds = kinds or Counter(s.looks_like for s in surveys.values())
    stamp = folder.benchmarks.shared.stamp
    if stamp and stamp.kind in kinds:
        return stamp.kind
    return max(kinds, key=lambda k: (is_one_task_type(k), kinds[k]))


def looks_the_same(folder: Folder, name: str, survey: Survey) -> bool:
    stamp = folder.benchmarks.section(name).stamp
    return stamp is not None and stamp.has(LOOKS_LIKE, survey.looks_like)


def _claim(task_type: str, survey: Survey) -> float:
    return registry.find_scorer(task_type).claim(survey.untyped)


def _inferred(survey: Survey) -> str | None:
    found = survey.inspection.task_types
    if not survey.inspection.task_type_inferred or not found:
        return None
    return found[0] if len(found) == 1 else max(found, key=lambda name: _claim(name, survey))


def _cannot_score(task_type: str, survey: Survey) -> bool:
    """Whether most rows are of the wrong shape. A few are errors for the run to report."""
    scorer, samples = registry.find_scorer(task_type), survey.untyped
    try:
        scorer = scorer.prepare(Corpus(samples, True, survey.path.parent))
    except BenchError:
        return True
    refused = 0
    for sample in samples:
        if scorer.traits().needs_reference and sample.expected_output is None:
            refused += 1
            continue
        try:
            scorer.check(sample)
        except BenchError:
            refused += 1
    return 2 * refused > len(samples)


def _is_surely(task_type: str, survey: Survey) -> bool:
    return not survey.needs_task_type or _claim(task_type, survey) >= _SURE


def is_unmistakable(survey: Survey) -> bool:
    """Whether its rows' structure, such as tool calls, choices or tests, gives its type away."""
    inferred = _inferred(survey)
    return inferred is not None and _claim(inferred, survey) >= _UNMISTAKABLE


def _is_for_plain_text(task_type: str, survey: Survey) -> bool:
    """A judge, or a scorer that takes no part in inference, may be meant for rows of any shape."""
    scorer = registry.find_scorer(task_type)
    infers = type(scorer).claim is not Scorer.claim and not scorer.traits().needs_judge
    return infers and scorer.claim(survey.untyped) < _SURE


def own_task_type(folder: Folder, name: str, surveys: Mapping[str, Survey]) -> str | None:
    """Return the task type to generate for a file, if the model's is not meant for it."""
    survey, section = surveys[name], folder.benchmarks.section(name)
    model_type, top = model_task_type(folder), folder.benchmarks.shared.stamp
    if "task_type" in folder.written(name) or not (inferred := _inferred(survey)):
        return None
    if model_type is None:
        return None if survey.looks_like == commonest_kind(folder, surveys) else inferred
    # Files that followed a named task type follow the next; under `auto` they followed none.
    stamp = section.stamp if top and top.has(NAMED, True) else None
    settled = stamp is not None and looks_the_same(folder, name, survey)
    if "task_type" in section.generated:
        return inferred if settled or inferred != model_type else None
    if inferred == model_type:
        return None
    if stamp and settled and (stamp.kind == model_type or stamp.has("task_type", inferred)):
        # It ran so before, or the user deleted the task type that was generated.
        return None
    # With options, such as classify's `any_of`, a scorer takes rows that it would refuse without.
    if ("scorer_options" not in survey.reading and _cannot_score(model_type, survey)) or (
        is_unmistakable(survey) and _is_for_plain_text(model_type, survey)
    ):
        return inferred
    if settled or (survey.takes_shared_map and top is None):
        return None
    # What the user named beats a guess, unless it was plainly named for another file.
    meant = [other for other in surveys.values() if other.looks_like == model_type]
    sure = _is_surely(inferred, survey) or any(_is_surely(model_type, other) for other in meant)
    return inferred if meant and sure else None
