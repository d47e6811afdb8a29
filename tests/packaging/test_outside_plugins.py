"""Other people's plugins, installed for real with the commands that bench prints."""

import shlex
import shutil

import pytest

pytestmark = pytest.mark.packaging

SMALL_BENCH = ("bench-plugin-jsonl", "bench-plugin-qa")


@pytest.mark.parametrize(
    ("kind", "pip"), [("scorer", "newest"), ("dataset", None), ("format", None), ("backend", None)]
)
def test_a_new_plugins_next_steps_work(kind, pip, new_environment):
    environment = new_environment().create(pip=pip).add(*SMALL_BENCH)
    printed = environment.run("bench", "plugin", "new", kind, "acme").stdout
    install, test, trial = (shlex.split(line) for line in printed.splitlines()[2:])
    assert (install[0] == "uv") == (pip is None)
    for step in (install, test, trial):
        # Through env, which looks the program up as a shell does.
        environment.run(shutil.which("env"), *step)
    assert "bench-plugin-acme" in environment.plugins()


def test_the_example_scorer_scores_a_run(new_environment, source, sums):
    environment = new_environment().create().add("bench-plugin-csv", "bench-plugin-openai")
    environment.add(source / "docs/examples/bench-plugin-tolerance")
    scored_by = (sums, "--map", "task_type=", "--task-type", "tolerance")
    assert environment.scores(*scored_by) == (4, 0.75)
    assert environment.scores(*scored_by, "--scorer-option", "within=0.9") == (4, 1)
