"""BIG-Bench Hard: 27 tasks, each with its own form of answer."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record

_LETTER = "the option's letter in brackets"
_FORMS = {
    "boolean_expressions": "True or False",
    "causal_judgement": "Yes or No",
    "date_understanding": _LETTER,
    "disambiguation_qa": _LETTER,
    "dyck_languages": "only the brackets that are still missing, with spaces between them",
    "formal_fallacies": "valid or invalid",
    "geometric_shapes": _LETTER,
    "hyperbaton": _LETTER,
    "logical_deduction_five_objects": _LETTER,
    "logical_deduction_seven_objects": _LETTER,
    "logical_deduction_three_objects": _LETTER,
    "movie_recommendation": _LETTER,
    "multistep_arithmetic_two": "the number in digits",
    "navigate": "Yes or No",
    "object_counting": "the number in digits",
    "penguins_in_a_table": _LETTER,
    "reasoning_about_colored_objects": _LETTER,
    "ruin_names": _LETTER,
    "salient_translation_error_detection": _LETTER,
    "snarks": _LETTER,
    "sports_understanding": "yes or no",
    "temporal_sequences": _LETTER,
    "tracking_shuffled_objects_five_objects": _LETTER,
    "tracking_shuffled_objects_seven_objects": _LETTER,
    "tracking_shuffled_objects_three_objects": _LETTER,
    "web_of_lies": "Yes or No",
    "word_sorting": "the sorted words on one line, with spaces between them",
}


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        input={"question": row["input"]},
        expected_output=row["target"],
        template="{{question}}\n\n"
        f'Reason it out, then close with "So the answer is" and {_FORMS[str(part.config)]}.',
    )


BBH = Benchmark(
    name="bbh",
    family="reasoning",
    description="27 BIG-bench tasks of logic, language and arithmetic",
    licence="MIT",
    citation="Suzgun et al. (2022), Challenging BIG-Bench Tasks and Whether "
    "Chain-of-Thought Can Solve Them",
    size=6511,
    repo="lukaemon/bbh",
    revision="982bb89fd79532a8ac676a61fc42eb1aeec63f99",
    configs=tuple(_FORMS),
    columns=("input", "target"),
    samples=_samples,
    max_tokens=2048,
    scorer="bbh",
    metric="accuracy",
    average="categories",
)
