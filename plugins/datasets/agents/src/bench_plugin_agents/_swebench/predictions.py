"""Writes the predictions file that the official harness reads."""

from __future__ import annotations

import json
import re
from typing import ClassVar

from attrs import frozen

from bench.plugin import BenchError, Export, Serializer


@frozen
class Predictions(Serializer):
    needs_report: ClassVar[bool] = True

    def write(self, export: Export) -> None:
        origins: set[tuple[str, str]] = set()
        predictions: dict[str, dict[str, str]] = {}
        for row in export.rows:
            # A failed request has no reply; left out, it stays out of the harness's verdicts too.
            if "patch_parses" not in (row.get("metrics") or {}):
                continue
            origins.add((row["model"], row["benchmark"]))
            if len(origins) > 1 or row["id"] in predictions:
                raise BenchError(
                    "the harness takes one patch for each instance of one set, "
                    "and these results have several sets, models or repeats.",
                    remedy="Run one set alone, without --repeats; --cache reuses its replies.",
                )
            predictions[row["id"]] = {
                "instance_id": row["id"],
                # The harness makes a folder and a file of this name.
                "model_name_or_path": re.sub(r"[^\w./-]", "_", row["model"]),
                "model_patch": row["extracted"] or "",
            }
        if not predictions:
            raise BenchError(
                "these results hold no SWE-bench replies.",
                remedy="Name a run of swebench, swebench-verified or swebench-lite.",
            )
        for prediction in predictions.values():
            export.stream.write(json.dumps(prediction).encode() + b"\n")
