"""Open-ended instructions, checked by rule or by a judge."""

from __future__ import annotations

from collections.abc import Iterator

from bench.plugin import Params, Sample
from bench_plugin_hub.benchmark import Benchmark, Part, Record


def _ifeval(row: Record, part: Part) -> Iterator[Sample]:
    # Some copies pad each instruction's arguments with those of all the others.
    kwargs = [{k: v for k, v in given.items() if v is not None} for given in row["kwargs"]]
    yield Sample(
        id=str(row["key"]),
        input={"question": row["prompt"]},
        extra={"instruction_id_list": row["instruction_id_list"], "kwargs": kwargs},
    )


IFEVAL = Benchmark(
    name="ifeval",
    family="instructions",
    description="Instructions on form that a program can check",
    licence="Apache-2.0",
    citation="Zhou et al. (2023), Instruction-Following Evaluation for Large Language Models",
    size=541,
    repo="google/IFEval",
    revision="966cd89545d6b6acfd7638bc708b98261ca58e84",
    split="train",
    read=lambda part: part.repository.records(
        "ifeval_input_data.jsonl", columns=part.benchmark.columns
    ),
    columns=("key", "prompt", "instruction_id_list", "kwargs"),
    samples=_ifeval,
    template="{{question}}",
    max_tokens=2048,
    scorer="ifeval",
    metric="prompt_strict",
)


def _alpaca_rows(part: Part) -> Iterator[Record]:
    file = "alpaca_eval.json" if part.query.config == "v1" else "alpaca_eval_gpt4_baseline.json"
    return part.repository.records(file, columns=part.benchmark.columns)


def _alpaca(row: Record, part: Part) -> Iterator[Sample]:
    yield Sample(
        input={"question": row["instruction"]},
        expected_output=row["output"],
        category=row["dataset"],
        extra={"opponent": row["generator"]},
    )


ALPACA_EVAL = Benchmark(
    name="alpaca-eval",
    family="instructions",
    description="Everyday instructions, judged against GPT-4 Turbo's replies",
    licence="CC BY-NC 4.0",
    citation="Li et al. (2023), AlpacaEval",
    size=805,
    repo="tatsu-lab/alpaca_eval",
    revision="2edc6fad8be6b14ea7230aabfd08188da6b8b814",
    split="eval",
    variants={"v1": {}, "v2": {}},
    read=_alpaca_rows,
    columns=("dataset", "instruction", "output", "generator"),
    samples=_alpaca,
    template="{{question}}",
    max_tokens=2048,
    scorer="judge",
    scorer_options={"mode": "pairwise"},
    metric="win_rate",
    notes=(
        "This win rate comes from bench's judge prompt and is not length-controlled, so it does "
        "not compare with AlpacaEval's leaderboard.",
    ),
)

_TEMPERATURES = {"writing": 0.7, "roleplay": 0.7, "stem": 0.1, "humanities": 0.1}
_JUDGED_BY_REFERENCE = ("reasoning", "math", "coding")


def _mt_bench(row: Record, part: Part) -> Iterator[Sample]:
    first, *later = row["prompt"]
    category = row["category"]
    references = row["reference"] if category in _JUDGED_BY_REFERENCE else None
    yield Sample(
        id=str(row["prompt_id"]),
        input={"question": first},
        turns=later,
        category=category,
        params=Params(temperature=_TEMPERATURES.get(category, 0.0)),
        extra={"turn_references": references} if references else {},
    )


MT_BENCH = Benchmark(
    name="mt-bench",
    family="instructions",
    description="Two-turn conversations in eight categories, rated from 1 to 10 by a judge",
    licence="Apache-2.0",
    citation="Zheng et al. (2023), Judging LLM-as-a-Judge with MT-Bench and Chatbot Arena",
    size=80,
    repo="HuggingFaceH4/mt_bench_prompts",
    revision="e3a795c5e9a82ee40611c416b8a7786c73198991",
    split="train",
    columns=("prompt_id", "category", "prompt", "reference"),
    samples=_mt_bench,
    template="{{question}}",
    max_tokens=1024,
    scorer="judge",
    scorer_options={"mode": "rating"},
    metric="rating",
    notes=(
        "These ratings come from bench's judge prompt and the questions' own reference answers, "
        "so they do not compare with published MT-Bench scores.",
    ),
)
