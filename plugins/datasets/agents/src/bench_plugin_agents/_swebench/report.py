"""The report that the official harness writes, and the logs that it leaves beside it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from attrs import frozen

from bench.plugin import BenchError, SampleError

_REQUIRED = ("submitted_ids", "resolved_ids", "unresolved_ids", "empty_patch_ids", "error_ids")
_REMEDY = "Give the file MODEL.RUN_ID.json that `swebench eval` writes when it ends."
_OWN_FAULTS = {
    "Patch Apply Failed": "the patch did not apply",
    "Test timed out after": "the tests timed out",
}


def _log_folder(report: Path) -> Path | None:
    """The harness names a report MODEL.RUN_ID.json, and logs to RUN_ID/MODEL where it ran."""
    for root in (report.parent, Path.cwd()):
        for folder in root.glob("logs/run_evaluation/*/*"):
            if report.name == f"{folder.name}.{folder.parent.name}.json":
                return folder
    return None


@frozen
class HarnessReport:
    path: Path
    ids: Mapping[str, frozenset[str]]
    """Each of the report's lists of instances, by its key."""
    failure_reasons: Mapping[str, str]
    logs: Path | None

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
        except OSError as error:
            message = f"cannot read the report: {error.strerror}."
            raise BenchError(message, where=str(path), remedy=_REMEDY) from None
        except ValueError as error:
            message = f"the report is not JSON: {error}."
            raise BenchError(message, where=str(path), remedy=_REMEDY) from None
        fields = content if isinstance(content, dict) else {}
        ids = {
            key: frozenset(map(str, value))
            for key, value in fields.items()
            if key.endswith("_ids") and isinstance(value, list)
        }
        if missing := [key for key in _REQUIRED if key not in ids]:
            message = f"this is not a SWE-bench run report: it has no list {missing[0]!r}."
            raise BenchError(message, where=str(path), remedy=_REMEDY)
        return cls(path, ids, fields.get("failure_reasons") or {}, _log_folder(path))

    def _log(self, instance: str, name: str) -> str | None:
        if self.logs is None or not (file := self.logs / instance / name).is_file():
            return None
        return file.read_bytes().decode("utf-8", errors="replace")

    def refuse(self, because: str) -> BenchError:
        return BenchError(
            f"this report is for other predictions: {because}.",
            where=str(self.path),
            remedy="Run the harness on this run's predictions, with a new --run-id: "
            "it reuses the results of an old one.",
        )

    def confirms(self, instance: str, patch: str) -> bool:
        """Whether the harness provably tested this patch. Raise if it provably tested another."""
        if (instance in self.ids["empty_patch_ids"]) != (not patch):
            here, there = ("a", "none") if patch else ("no", "one")
            raise self.refuse(f"{instance} has {here} patch here, and had {there} there")
        tested = self._log(instance, "patch.diff")
        if tested is not None and tested != patch:
            raise self.refuse(f"its logs show another patch for {instance}")
        return tested is not None or not patch

    def covers(self, instance: str) -> bool:
        return any(instance in self.ids[key] for key in _REQUIRED[1:])

    def verdict(self, instance: str) -> tuple[bool, str]:
        """Say whether a covered instance is resolved, and why. Raise if the harness failed."""
        if instance in self.ids["resolved_ids"]:
            return True, "the harness's tests pass"
        if instance in self.ids["empty_patch_ids"]:
            return False, "the reply holds no patch"
        cause = self.failure_reasons.get(instance)
        if instance in self.ids.get("infra_failure_ids", ()):
            raise SampleError(f"the harness's environment failed ({cause}); evaluate it again")
        if instance in self.ids["unresolved_ids"]:
            return False, "the harness's tests fail" + (f" ({cause})" if cause else "")
        # The report files a patch that does not apply with the harness's own crashes.
        log = self._log(instance, "run_instance.log")
        if log is None:
            return (
                False,
                f"the harness gave no result ({cause or 'often, the patch did not apply'})",
            )
        for sign, fault in _OWN_FAULTS.items():
            if sign in log:
                return False, fault
        raise SampleError(f"the harness failed before it could test the patch; see {self.logs}")
