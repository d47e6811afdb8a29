"""Question answering and reading comprehension."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset, Scorer


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_reading._long_texts import NARRATIVEQA, QASPER, QUALITY
    from bench_plugin_reading._multi_hop import FRAMES, HOTPOTQA, MUSIQUE
    from bench_plugin_reading._open_domain import NATURAL_QUESTIONS, TRIVIAQA

    return as_datasets(
        HOTPOTQA, NATURAL_QUESTIONS, MUSIQUE, NARRATIVEQA, TRIVIAQA, FRAMES, QUALITY, QASPER
    )


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_reading._scorers import HotpotQA, TriviaQA

    return {"hotpotqa": HotpotQA, "triviaqa": TriviaQA}
