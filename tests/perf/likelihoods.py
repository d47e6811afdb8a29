"""Weighing a public benchmark's options with both tools, and pairing their verdicts."""

import json
import os
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from environments import BASE_MODEL, script
from measuring import bench, measure

from bench import load_samples, open_run

FLOAT32_ON_CPU = ["--backend-option=dtype=float32", "--backend-option=device=cpu"]


class Verdict(NamedTuple):
    logprobs: dict[str, float]
    """By each option's whole text, context included, since bench shuffles TruthfulQA's."""
    pick: str
    metrics: dict[str, float]


def _own_rows():
    return patch.dict(os.environ, BENCH_HUB_MIRROR=str(Path("hub").resolve()))


def lm_eval(**job):
    return measure(*script("lm-eval-hf", "lm_eval_local.py"), json.dumps(job), limit=3600)


def weigh_with_bench(rows):
    asking = ["--method=loglikelihood", f"--shots={rows.task.shots}", *rows.flags]
    model = [f"--model=hf:{BASE_MODEL}", *FLOAT32_ON_CPU]
    with _own_rows():
        return bench("run", rows.task.source, *asking, *model, samples=rows.count, limit=3600)


def weigh_with_lm_eval(rows, model=BASE_MODEL):
    # It takes logits at every position of a padded batch, so long prompts go fastest one by one.
    batch_size = 1 if rows.task.shots else 8
    return lm_eval(
        model=model, tasks=rows.definitions, shots=rows.task.shots, batch_size=batch_size
    )


def same_prompts(rows):
    """Count the samples whose contexts and continuations are exactly lm-eval's. No model runs."""
    theirs = weigh_with_lm_eval(rows, model=None).json["samples"]
    known = {_unordered(sample["arguments"]) for sample in theirs}
    with _own_rows():
        ours = load_samples(rows.task.source, method="loglikelihood", shots=rows.task.shots)
        return sum(_unordered(sample.continuations) in known for sample in ours)


def _unordered(pairs):
    return tuple(sorted(map(tuple, pairs)))


def bench_verdicts(run):
    stored = open_run(run.json["runs"][0]["id"])
    (summary,) = stored.benchmarks
    for result in stored.results():
        texts = [context + rest for context, rest in result.sample.continuations]
        logprobs = dict(zip(texts, result.replies[0].logprobs, strict=True))
        metrics = {"acc": result.score} if summary.metric == "mc2" else dict(result.metrics)
        yield Verdict(logprobs, texts[ord(result.extracted) - ord("A")], metrics)


def lm_eval_verdicts(run):
    for sample in run.json["samples"]:
        pairs = sample["arguments"]
        texts = [context + rest for context, rest in pairs]
        logprobs = weights = [logprob for logprob, _ in sample["filtered_resps"]]
        # Its log names no pick. Where it reports acc_norm, that is also bench's headline.
        if "acc_norm" in sample:
            weights = [p / len(rest[1:]) for p, (_, rest) in zip(logprobs, pairs, strict=True)]
        metrics = {name: sample[name] for name in sample["metrics"]}
        pick = texts[weights.index(max(weights))]
        yield Verdict(dict(zip(texts, logprobs, strict=True)), pick, metrics)


def agreement_of(ours, theirs):
    """Return how many samples have the same prompts, pick and scores, and the widest gap."""
    peers = {frozenset(verdict.logprobs): verdict for verdict in theirs}
    same, gap = 0, 0.0
    for verdict in ours:
        if peer := peers.get(frozenset(verdict.logprobs)):
            scores = [abs(verdict.metrics[name] - value) for name, value in peer.metrics.items()]
            same += verdict.pick == peer.pick and max(scores) < 1e-3
            gap = max(gap, *(abs(p - peer.logprobs[text]) for text, p in verdict.logprobs.items()))
    return same, gap
