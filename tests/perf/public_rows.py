"""The public benchmarks' rows, cut down once so that bench and lm-eval read the same files."""

import os
import random
import shutil
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet
from measuring import Invalid
from pyarrow.compute import field


class Task(NamedTuple):
    source: str
    """Its name in bench."""
    folder: str
    split: str
    definition: str
    """lm-eval's own task file, in which `{subject}` is MMLU's."""
    shots: int = 0


class Selection(NamedTuple):
    task: Task
    count: int
    definitions: dict[str, dict[str, str]]
    """For lm-eval: each task file, with the file of each split."""
    flags: list[str]
    """For bench."""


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


def lay_out(task, count=None):
    """Write the task's rows under ./hub, and select `count` of them by seed, or all."""
    rows, draw = _read(task, task.split), random.Random(0)
    # A repository's card says which files make each split.
    card = Path(task.folder).parent / "README.md"
    ("hub" / card).parent.mkdir(parents=True)
    shutil.copyfile(os.environ["BENCH_HUB_MIRROR"] / card, "hub" / card)
    if task is MMLU:
        return _lay_out_subjects(rows, count, draw)
    if count is not None and count < len(rows):
        rows = rows.take(sorted(draw.sample(range(len(rows)), count)))
    files = {task.split: _write(rows, f"hub/{task.folder}", task.split)}
    return Selection(task, len(rows), {task.definition: files}, [])


def _lay_out_subjects(rows, count, draw):
    """Draw subjects, not rows, so that questions share their examples as a whole run's do."""
    subjects = sorted(set(rows["subject"].to_pylist()))
    examples, kept = _read(MMLU, "dev"), None if count is None else QUESTIONS_A_SUBJECT
    questions = {name: rows.filter(field("subject") == name)[:kept] for name in subjects}
    _write(pyarrow.concat_tables(questions.values()), f"hub/{MMLU.folder}", "test")
    _write(examples, f"hub/{MMLU.folder}", "dev")
    if count is not None:
        subjects = draw.sample(subjects, min(count // QUESTIONS_A_SUBJECT, len(subjects)))
    definitions = {
        MMLU.definition.format(subject=name): {
            "test": _write(questions[name], name, "test"),
            "dev": _write(examples.filter(field("subject") == name), name, "dev"),
        }
        for name in subjects
    }
    flags = [f"--where=category={name}" for name in subjects]
    return Selection(MMLU, sum(len(questions[name]) for name in subjects), definitions, flags)
