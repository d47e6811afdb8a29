"""Other people's plugins, installed or named, sound or broken."""

import json

import pytest

SCORER = """
from attrs import frozen
from bench import hookimpl
from bench.plugin import Score, Scorer

@frozen
class Short(Scorer):
    limit: int = 3

    def score(self, attempt):
        return Score(len(attempt.text) <= self.limit)

@hookimpl
def bench_scorers():
    return {%r: Short}
"""
TRACKER = """
import json, sys
from bench import hookimpl

def note(*event):
    with open(__name__ + ".log", "a") as log:
        print(json.dumps(event), file=log)
    %s

@hookimpl
def bench_run_started(run):
    note("started", run.id, run.status)

@hookimpl
def bench_sample_finished(result):
    note("sample", result.id, result.correct)

@hookimpl
def bench_run_finished(run):
    note("finished", run.id, run.status, run.benchmarks[0].score)
"""
HOOK = "from bench import hookimpl\n@hookimpl\n"


@pytest.fixture
def answers(rows_file):
    """qa gets one of the four right, and `Short` three."""
    outputs = ["oak", "elm", "ash", "willow"]
    rows = [
        {"id": text, "input": "?", "expected_output": "oak", "output": text} for text in outputs
    ]
    return ("score", rows_file(rows), "--task-type")


def test_an_installed_plugin_is_listed_used_and_recorded(site, answers):
    site.add("acme-short", SCORER % "short")
    listed = {"distribution": "acme-short", "version": "2.5", "components": {"scorers": ["short"]}}
    assert listed in site.json("plugins")["plugins"]
    assert site.summary(*answers, "short")["score"] == 0.75
    assert site.summary(*answers, "short", "--scorer-option", "limit=6")["score"] == 1
    assert (
        "acme-short"
        in site.python("-c", "import bench; print(bench.open_run('last').details)").stdout
    )


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("import no_such_library", "No module named 'no_such_library'"),
        ("raise SystemExit('no licence')", "no licence"),
        (f"{HOOK}def bench_scorers():\n    import no_such_library", "no_such_library"),
        (f"{HOOK}def bench_scorers():\n    raise SystemExit('no licence')", "no licence"),
        (f"{HOOK}def bench_scorer():\n    return {{}}", "Did you mean 'bench_scorers'?"),
        (f"{HOOK}def bench_run_started(job):\n    pass", "job"),
        (f"{HOOK}def bench_run_started(*, run):\n    pass", "keyword-only"),
        (f"{HOOK}def bench_scorers():\n    return [int]", "{name: component}"),
        (f"{HOOK}def bench_scorers():\n    return {{1: int}}", "{name: component}"),
    ],
)
def test_a_broken_plugin_stops_only_the_runs_that_need_it(site, answers, code, reason):
    site.add("acme-broken", code)
    site.add("acme-short", SCORER % "short")
    (failed,) = site.json("plugins")["failed"]
    assert (failed["distribution"], failed["version"]) == ("acme-broken", "2.5")
    assert reason in failed["reason"]
    assert site.summary(*answers, "short")["score"] == 0.75
    needed = site.bench(*answers, "acme")
    assert needed.returncode == 2
    assert "acme-broken failed to load" in needed.stderr
    assert "Traceback" not in needed.stderr


def test_the_table_of_plugins_shows_failures_and_conflicts(site):
    site.add("acme-broken", "1 / 0")
    site.add("acme-qa", SCORER % "qa")
    shown = " ".join(site.bench("plugins").stdout.split())
    assert "failed to load acme-broken 2.5: ZeroDivisionError" in shown
    assert "conflict the scorer 'qa'" in shown


def test_a_component_that_cannot_be_built_spoils_no_inference(site, answers):
    site.add("acme-odd", f"{HOOK}def bench_loaders():\n    return {{'odd': print}}")
    site.add(
        "acme-raises",
        SCORER.replace("limit: int = 3", "def __attrs_post_init__(self): 1 / 0") % "x",
    )
    assert site.summary(*answers[:2])["score"] == 0.25


def test_a_loader_that_fails_to_claim_stops_no_other_format(site, answers):
    loader = """
    from bench import hookimpl
    from bench.plugin import Loader

    class Odd(Loader):
        def claim(self, file): 1 / 0
        def load(self, file): 1 / 0

    @hookimpl
    def bench_loaders():
        return {"odd": Odd}
    """
    site.add("acme-odd", loader)
    assert site.summary(*answers, "qa")["score"] == 0.25


def test_two_owners_of_a_name_is_an_error_for_that_name_alone(site, answers):
    site.add("acme-qa", SCORER % "qa")
    done = site.bench(*answers, "qa")
    assert done.returncode == 2
    assert "acme-qa" in done.stderr
    assert "bench-plugin-qa" in done.stderr
    (conflict,) = site.json("plugins")["conflicts"]
    assert sorted(conflict["distributions"]) == ["acme-qa", "bench-plugin-qa"]
    assert site.summary(*answers, "completion")["score"] == 0.25


def test_a_name_with_two_owners_does_not_hand_inference_to_another_scorer(site, rows_file):
    rows = [
        {"input": f"Which is {n}?", "choices": ["x", "y"], "expected_output": "A", "output": "x"}
        for n in range(4)
    ]
    assert site.summary("score", rows_file(rows))["score"] == 1
    site.add("acme-choice", SCORER % "multiple_choice")
    done = site.bench("score", rows_file(rows))
    assert (done.returncode, "acme-choice" in done.stderr) == (2, True)


def test_a_command_with_two_owners_leaves_the_help_working(site):
    code = f"import click\n{HOOK}def bench_commands():\n    return {{'hi': click.Command('hi')}}"
    site.add("acme-one", code)
    site.add("acme-two", code)
    assert site.bench("--help").returncode == 0
    done = site.bench("hi")
    assert (done.returncode, "defined by both" in done.stderr) == (2, True)


@pytest.mark.parametrize("failure", ["raise OSError('offline')", "sys.exit('offline')"])
def test_trackers_hear_of_a_run_and_one_that_fails_does_not_stop_it(site, answers, failure):
    site.add("acme-sound", TRACKER % "")
    site.add("acme-failing", TRACKER % failure)
    done = site.bench(*answers, "qa", "--output", "json")
    assert done.returncode == 0, done.stderr
    (run,) = json.loads(done.stdout)["runs"]
    assert "acme-failing failed in bench_run_started" in done.stderr
    first, *samples, last = map(
        json.loads, (site.folder / "acme_sound.log").read_text().splitlines()
    )
    assert (first, last) == (
        ["started", run["id"], "running"],
        ["finished", run["id"], "finished", 0.25],
    )
    assert {name: right for _, name, right in samples} == {
        "oak": True,
        "elm": False,
        "ash": False,
        "willow": False,
    }
    assert (site.folder / "acme_failing.log").read_text().count('"sample"') == 1


def test_your_own_file_or_module_is_a_plugin(site, answers):
    (site.folder / "mine.py").write_text(SCORER % "short")
    # Named as a module of the standard library is, which it must not replace.
    (site.folder / "json.py").write_text(SCORER % "brief")
    assert (
        site.summary(*answers, "short", "--plugin", "mine.py", "--plugin", "mine")["score"] == 0.75
    )
    script = "import bench.registry as r; print(*r.scorer_names())"
    names = site.python("-P", "-c", script, BENCH_PLUGINS="mine, json.py").stdout.split()
    assert {"short", "brief"} <= set(names)


@pytest.mark.parametrize(
    ("code", "said"),
    [
        (None, "no such file"),
        ("1 / 0", "ZeroDivisionError"),
        (f"{HOOK}def bench_x(): ...", "bench_x"),
    ],
)
def test_a_plugin_that_you_name_must_load(site, answers, code, said):
    if code:
        (site.folder / "mine.py").write_text(code)
    for done in (
        site.bench(*answers, "qa", "--plugin", "mine.py"),
        site.bench(*answers, "qa", BENCH_PLUGINS="mine.py"),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert "mine.py: " in done.stderr
        assert said in done.stderr


def test_inference_says_when_a_plugin_could_not_take_part(site, answers):
    site.add("acme-broken", "import no_such_library")

    done = site.python("-m", "bench", *map(str, answers[:2]))

    assert "inferred without acme-broken" in done.stderr
