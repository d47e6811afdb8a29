"""Summarising news, conversations, meetings and reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Dataset


@hookimpl
def bench_datasets() -> dict[str, Dataset]:
    from bench_plugin_hub.benchmark import as_datasets
    from bench_plugin_summaries._documents import GOVREPORT, MULTI_NEWS
    from bench_plugin_summaries._transcripts import DIALOGSUM, MEETINGBANK, QMSUM, SUMMSCREENFD

    return as_datasets(MULTI_NEWS, DIALOGSUM, QMSUM, SUMMSCREENFD, MEETINGBANK, GOVREPORT)
