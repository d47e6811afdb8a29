"""The `classify` and `multilabel` task types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bench import hookimpl

if TYPE_CHECKING:
    from bench.plugin import Scorer


@hookimpl
def bench_scorers() -> dict[str, type[Scorer]]:
    from bench_plugin_classify._classify import Classify
    from bench_plugin_classify._multilabel import Multilabel

    return {"classify": Classify, "multilabel": Multilabel}
