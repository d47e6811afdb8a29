"""Making runs in the store, or taking up again those that were interrupted."""

from __future__ import annotations

import copy
import time
from collections.abc import Sequence

import attrs

from bench._errors import BenchError
from bench._json import canonical, digest
from bench._plugins.registry import plugins
from bench._results.locks import RunLock
from bench._results.manifest import Manifest
from bench._results.run_data import RunData
from bench._results.store import RunRow, Store, new_run_id
from bench._run.models import Model, judge_price
from bench._run.panel import Panel
from bench._run.planning import Plan
from bench._settings import Settings

_RESUME_WITHIN_SECONDS = 24 * 3600


@attrs.frozen
class Intent:
    """A run that is planned, and not yet in the store."""

    plan: Plan
    model: Model | None
    judge: Model | None
    manifest: Manifest
    name: str | None

    @property
    def fingerprint(self) -> str:
        manifest = self.manifest
        asked = [manifest["repeats"], manifest["extra_body"], manifest["max_input_tokens"]]
        who = [model and model.identity for model in (self.model, self.judge)]
        order = manifest["sequential"] and manifest["seed"] + 0.5
        return digest(canonical([self.plan.fingerprint, manifest["kind"], asked, who, order]), 16)


@attrs.define
class Claimed:
    """A run that this process may work on."""

    row: RunRow
    data: RunData
    panels: Sequence[Panel]
    model: Model | None
    judge: Model | None
    lock: RunLock
    resumed: bool = False


def intend(plan: Plan, model: Model | None, judge: Model | None, settings: Settings) -> Intent:
    used = {("executor", settings.executor), ("input_serializer", "auto"), *plan.components}
    used |= {("backend", each.record["backend"]) for each in (model, judge) if each}
    kinds = {components.kind: components for components in plugins().kinds}
    origins = {origin for kind, name in used for origin in kinds[kind].origins(name)}
    manifest = Manifest(
        kind=plan.kind,
        parent=None,
        model=model.record if model else None,
        judge=judge.record if judge else None,
        benchmarks=copy.deepcopy(plan.records),
        repeats=settings.repeats if model else 1,
        seed=settings.seed,
        limit=settings.limit,
        extra_body=dict(settings.extra_body),
        max_input_tokens=settings.max_input_tokens,
        price=list(model.price) if model and model.price else None,
        judge_price=judge_price(settings) if judge else None,
        sequential=settings.until_decided,
        versions=dict(sorted((o.name, o.version) for o in origins if o.distribution)),
        sent=[],
        warnings={},
        stopped_because=None,
    )
    name = model.name if model else next(iter(settings.name), None)
    return Intent(plan, model, judge, manifest, name)


def _command(intents: Sequence[Intent]) -> str:
    return digest(canonical([[intent.fingerprint, intent.name] for intent in intents]), 16)


def take_up_interrupted(store: Store, intents: Sequence[Intent]) -> list[Claimed]:
    """Claim the runs that the same command last made, if it stopped short within the last day."""
    for first in store.rows("command = ? AND id = batch", _command(intents)):
        # Those that a living process holds are passed over: the command is running twice.
        if (held := _lock_batch(store, first.batch)) is not None:
            break
    else:
        return []
    # Read again under the locks, as another process may just have finished them.
    rows = list(store.rows("batch = ?", first.batch))[::-1]
    whole = len(held) == len(rows) == len(intents) and all(r.status != "preparing" for r in rows)
    recent = any(time.time() - row.updated < _RESUME_WITHIN_SECONDS for row in rows)
    if whole and recent and any(row.status != "finished" for row in rows):
        return [
            _claimed(store, *each, resumed=True) for each in zip(rows, intents, held, strict=True)
        ]
    for row, lock in zip(rows, held, strict=False):
        if row.status == "preparing":
            store.delete_run(row.key)
        lock.release(for_good=row.status in ("preparing", "finished"))
    return []


def _lock_batch(store: Store, batch: str) -> list[RunLock] | None:
    """Lock all of a command's runs or none, in order, so that two processes never split them."""
    held: list[RunLock] = []
    for row in list(store.rows("batch = ?", batch))[::-1]:
        if (lock := RunLock.take(store, row.id)) is None:
            for taken in held:
                taken.release()
            return None
        held.append(lock)
    return held


def lock_for(store: Store, row: RunRow) -> RunLock:
    lock = RunLock.take(store, row.id)
    if lock is None:
        raise BenchError(
            f"another process is working on run {row.id}.", remedy="Wait for it to end."
        )
    return lock


def create(
    store: Store, intents: Sequence[Intent], earlier: RunData | None = None
) -> list[Claimed]:
    """Store the runs with all their samples, and for a rescore the `earlier` run's replies."""
    claimed: list[Claimed] = []
    for intent in intents:
        run_id, now = new_run_id(), time.time()
        batch = claimed[0].row.id if claimed else run_id
        row = RunRow(
            0,
            run_id,
            intent.name,
            now,
            now,
            "preparing",
            intent.fingerprint,
            _command(intents),
            batch,
            intent.manifest,
            None,
        )
        lock = lock_for(store, row)
        each = _claimed(store, store.add_run(row), intent, lock)
        each.data.add_samples(intent.plan.spool)
        if earlier:
            each.data.copy_replies(earlier)
        claimed.append(each)
    for each in claimed:
        store.update_run(each.row.key, "running", each.row.manifest)
    return claimed


def _claimed(
    store: Store, row: RunRow, intent: Intent, lock: RunLock, resumed: bool = False
) -> Claimed:
    if price := intent.manifest["price"]:
        row.manifest["price"] = price
    if price := intent.manifest.get("judge_price"):
        row.manifest["judge_price"] = price
    data = RunData(store, row.key)
    return Claimed(row, data, intent.plan.panels, intent.model, intent.judge, lock, resumed)
