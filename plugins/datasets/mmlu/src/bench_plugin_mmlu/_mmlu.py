"""MMLU: four-way questions in 57 subjects."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Sample
from bench_plugin_hub.benchmark import CHOICE_TEMPLATE, LETTERS, Benchmark, Part, Record

SUBJECTS = (
    "abstract_algebra",
    "anatomy",
    "astronomy",
    "business_ethics",
    "clinical_knowledge",
    "college_biology",
    "college_chemistry",
    "college_computer_science",
    "college_mathematics",
    "college_medicine",
    "college_physics",
    "computer_security",
    "conceptual_physics",
    "econometrics",
    "electrical_engineering",
    "elementary_mathematics",
    "formal_logic",
    "global_facts",
    "high_school_biology",
    "high_school_chemistry",
    "high_school_computer_science",
    "high_school_european_history",
    "high_school_geography",
    "high_school_government_and_politics",
    "high_school_macroeconomics",
    "high_school_mathematics",
    "high_school_microeconomics",
    "high_school_physics",
    "high_school_psychology",
    "high_school_statistics",
    "high_school_us_history",
    "high_school_world_history",
    "human_aging",
    "human_sexuality",
    "international_law",
    "jurisprudence",
    "logical_fallacies",
    "machine_learning",
    "management",
    "marketing",
    "medical_genetics",
    "miscellaneous",
    "moral_disputes",
    "moral_scenarios",
    "nutrition",
    "philosophy",
    "prehistory",
    "professional_accounting",
    "professional_law",
    "professional_medicine",
    "professional_psychology",
    "public_relations",
    "security_studies",
    "sociology",
    "us_foreign_policy",
    "virology",
    "world_religions",
)


def _samples(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        input={"question": row["question"].strip()},
        choices=row["choices"],
        expected_output={0: "A", 1: "B", 2: "C", 3: "D"}[row["answer"]],
    )


def _heading(part: Part) -> str:
    subject = str(part.config).replace("_", " ")
    return f"The following are multiple choice questions (with answers) about {subject}.\n\n"


def _continuations(row: Record, sample: Sample) -> list[tuple[str, str]]:
    letters = LETTERS[: len(sample.choices)]
    options = [f"{letter}. {text}" for letter, text in zip(letters, sample.choices, strict=True)]
    context = "\n".join([sample.input["question"], *options, "Answer:"])
    return [(context, f" {letter}") for letter in letters]


MMLU = Benchmark(
    name="mmlu",
    family="mmlu",
    description="Four-way questions in 57 school and professional subjects",
    licence="MIT",
    citation="Hendrycks et al. (2021), Measuring Massive Multitask Language Understanding",
    size=14_042,
    repo="cais/mmlu",
    revision="c30699e8356da336a370243923dbaf21066bb9fe",
    other_splits=("validation", "dev"),
    configs=SUBJECTS,
    hub_config="all",
    config_column="subject",
    columns=("question", "subject", "choices", "answer"),
    samples=_samples,
    template=CHOICE_TEMPLATE,
    max_tokens=1024,
    scorer="multiple_choice",
    metric="accuracy",
    shot_split="dev",
    shot_pool=None,
    continuations=_continuations,
    heading=_heading,
)
