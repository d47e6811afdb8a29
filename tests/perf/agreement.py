"""Whether bench's log-likelihood scores are lm-eval's, with each tool building its own prompts."""

from statistics import fmean

from environments import BASE_MODEL, LM_EVAL
from likelihoods import (
    agreement_of,
    bench_verdicts,
    lm_eval_verdicts,
    same_prompts,
    weigh_with_bench,
    weigh_with_lm_eval,
)
from measuring import empty_folder
from public_rows import ARC, HELLASWAG, MC1, MC2, MMLU, WINOGRANDE, lay_out
from tables import table, targets

# As many rows as lm-eval weighs in a few minutes on one core.
_ROWS = {MMLU: 60, ARC: 200, HELLASWAG: 40, WINOGRANDE: 300, MC1: 25, MC2: 15}


def _means(name, ours, theirs):
    if name not in theirs[0].metrics:
        return ""
    return " / ".join(f"{fmean(v.metrics[name] for v in side):.4f}" for side in (ours, theirs))


def _compare(task, wanted):
    """Return the table's row, and the lesser of the shares of equal prompts and equal verdicts."""
    with empty_folder():
        every = lay_out(task)
        prompts = same_prompts(every)
    with empty_folder():
        some = lay_out(task, wanted)
        ours = list(bench_verdicts(weigh_with_bench(some)))
        theirs = list(lm_eval_verdicts(weigh_with_lm_eval(some)))
    same, gap = agreement_of(ours, theirs)
    counts = [f"{prompts:,} of {every.count:,}", f"{same:,} of {some.count:,}"]
    means = [_means(name, ours, theirs) for name in ("acc", "acc_norm")]
    row = [f"`{task.source}`", task.shots, *counts, *means, f"{gap:.5f}"]
    return row, min(prompts / every.count, same / some.count)


def agreement(quick):
    shares = []

    def rows():
        for task, wanted in _ROWS.items():
            row, share = _compare(task, 5 if quick else wanted)
            shares.append(share)
            yield row

    print(f"{BASE_MODEL} in float32, against lm-eval {LM_EVAL}. Scores are bench's / lm-eval's.")
    header = ["Benchmark", "Shots", "Same prompts", "Same pick", "acc", "acc_norm", "Widest gap"]
    table(header, rows())
    least = min(shares)
    targets(("The same option on 99% of samples", f"{least:.1%} at least", least >= 0.99))
