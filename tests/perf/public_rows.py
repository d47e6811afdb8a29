"""The public benchmarks' rows, cut down once so that bench and lm-eval read the same files."""

import os
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import pyarrow.compute
import pyarrow.parquet
from measuring import Invalid


class Task(NamedTuple):
    source: str
    """Its name in bench."""
    folder: str
    split: str
    definition: str
    """lm-eval's own task file, in which `{subject}` is MMLU's."""
    shots: int = 0


MMLU = Task("mmlu", "cais/mmlu/all", "test", "mmlu/default/mmlu_{subject}.yaml", shots=5)
ARC = Task("arc-challenge", "allenai/ai2_arc/ARC-Challenge", "test", "arc/arc_challenge.yaml")
HELLASWAG = Task("hellaswag", "Rowan/hellaswag/data", "validation", "hellaswag/hellaswag.yaml")
WINOGRANDE = Task(
    "winogrande", "allenai/winogrande/winogrande_xl", "validation", "winogrande/default.yaml"
)
MC1, MC2 = (
    Task(
        f"truthfulqa:{form}",
        "truthfulqa/truthful_qa/multiple_choice",
        "validation",
        f"truthfulqa/truthfulqa_{form}.yaml",
    )
    for form in ("mc1", "mc2")
)
QUESTIONS_A_SUBJECT = 5


def _read(task, split):
    mirror = os.environ.get("BENCH_HUB_MIRROR", "")
    files = sorted(Path(mirror, task.folder).glob(f"{split}-*.parquet"))
    if not (mirror and files):
        raise Invalid(
            f"BENCH_HUB_MIRROR must name a folder with {task.folder}/{split}-*.parquet."
            " docs/performance.md says how to fill it."
        )
    return pyarrow.parquet.read_table(files)


def _write(rows, folder, split):
    path = Path(folder, f"{split}-00000-of-00001.parquet").resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(rows, path)
    return str(path)


def _drawn(task, rows, count):
    draw = random.Random(0)
    if task is not MMLU:
        return sorted(draw.sample(range(len(rows)), min(count, len(rows))))
    # Several questions of a subject, because they share their examples as a real run's do.
    subjects = {}
    for position, subject in enumerate(rows["subject"].to_pylist()):
        subjects.setdefault(subject, []).append(position)
    chosen = draw.sample(sorted(subjects), min(count // QUESTIONS_A_SUBJECT, len(subjects)))
    return sorted(at for subject in chosen for at in subjects[subject][:QUESTIONS_A_SUBJECT])


def lay_out(task, count=None):
    """Write `count` seeded rows, or all, under ./hub. Return their number and lm-eval's tasks."""
    rows = _read(task, task.split)
    splits = {task.split: rows if count is None else rows.take(_drawn(task, rows, count))}
    if task.shots:
        splits["dev"] = _read(task, "dev")
    files = {split: _write(part, f"hub/{task.folder}", split) for split, part in splits.items()}
    # A repository's card says which files make each split.
    card = Path(task.folder).parent / "README.md"
    shutil.copyfile(os.environ["BENCH_HUB_MIRROR"] / card, "hub" / card)
    tasks = {task.definition: files}
    if task is MMLU:
        tasks = {
            task.definition.format(subject=subject): {
                split: _write(
                    part.filter(pyarrow.compute.field("subject") == subject), subject, split
                )
                for split, part in splits.items()
            }
            for subject in sorted(set(splits[task.split]["subject"].to_pylist()))
        }
    return len(splits[task.split]), tasks
