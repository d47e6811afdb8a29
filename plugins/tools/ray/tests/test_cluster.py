"""Runs on a real Ray cluster give what local runs give, whatever happens to the workers."""

import json
import shutil

import pytest

import bench

pytestmark = pytest.mark.cluster

ON_RAY = ("--ray-address", "127.0.0.1:6379")
DOUBLER = ("--model", "doubler:x", "--system-prompt", "")


@pytest.fixture
def cases(tmp_path):
    """Writes a row for each input. Its recorded output is the input, so right only for 0."""

    def write(*inputs, task_type="qa", **columns):
        rows = (
            {"id": at, "input": str(text), "output": str(text), "task_type": task_type}
            | {"expected_output": str(2 * text), **columns}
            for at, text in enumerate(inputs)
        )
        (tmp_path / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / "cases.jsonl"

    return write


class Log:
    """Who took a sample. Until `release`, each worker stops at its first."""

    def __init__(self, folder):
        self.path, self._hold = folder / "log", folder / "hold"
        self.path.touch()
        self._hold.touch()

    def release(self):
        self._hold.unlink(missing_ok=True)

    def entries(self):
        return [tuple(line.split()) for line in self.path.read_text().splitlines()]

    def on(self, node):
        return [pids for name, *pids in self.entries() if name == node]


@pytest.fixture
def log(tmp_path):
    made = Log(tmp_path)
    yield made
    made.release()


def results(finished, status=0):
    """Every sample's result and the summary, without what differs from run to run."""
    assert finished.returncode == status, finished.stderr
    (run,) = json.loads(finished.stdout)["runs"]
    (summary,) = run["benchmarks"]
    rows = [row | {"run": None, "latency_s": None} for row in bench.open_run(run["id"]).rows()]
    return rows, [summary[key] for key in ("samples", "scored", "errors", "score", "ci")]


def test_a_replica_that_is_killed_loses_no_sample(cluster, cases, log):
    command = ("run", cases(*range(200)), *DOUBLER, "--output", "json")
    running = cluster.start_bench(*command, *ON_RAY, "--backend-option", f"log={log.path}")
    cluster.wait_until(lambda: (log.on("head") and log.on("worker")) or running.poll())

    cluster.kill(log.on("worker")[0][0])
    log.release()

    rows, summary = results(cluster.finish(running))
    assert (rows, summary) == results(cluster.bench(*command))
    assert summary[:4] == [200, 200, 0, 133 / 200]
    assert len(log.entries()) == 201, "only the sample that was in hand is asked twice"


def test_a_model_that_can_use_gpus_gets_a_replica_on_each(cluster, cases, log):
    model = ("--model", "doubler:gpu", "--backend-option", f"log={log.path}")
    running = cluster.start_bench("run", cases(*range(20)), *model, *ON_RAY, "--output", "json")
    cluster.wait_until(lambda: len(log.entries()) == 2 or running.poll())
    log.release()

    assert results(cluster.finish(running))[1][:3] == [20, 20, 0]
    assert {name for name, *_ in log.entries()} == {"worker0", "worker1"}


def test_a_request_that_kills_its_replicas_fails_without_its_batch(cluster, cases):
    finished = cluster.bench("run", cases(1, "crash", 2), *DOUBLER, *ON_RAY, "--output", "json")

    rows, _ = results(finished, status=3)
    assert [row["status"] for row in rows] == ["scored", "error", "scored"]
    assert rows[1]["reason"].startswith("3 Ray workers died")


def test_scoring_uses_every_node_and_outlives_the_loss_of_one(cluster, cases, log):
    command = ("score", cases(*range(2000), task_type="heavy"), "--output", "json")
    cluster.add_worker("doomed")
    running = cluster.start_bench(*command, *ON_RAY, "--scorer-option", f"log={log.path}")
    cluster.wait_until(lambda: all(map(log.on, ("head", "worker", "doomed"))) or running.poll())

    process, raylet = log.on("doomed")[0]
    cluster.kill(raylet)
    cluster.kill(process)
    log.release()

    rows, summary = results(cluster.finish(running))
    assert (rows, summary) == results(cluster.bench(*command))
    assert summary[:4] == [2000, 2000, 0, 1 / 2000]
    assert (len(log.entries()), log.on("driver")) == (2001, [])


@pytest.mark.parametrize("batch_size", [1, 4])
def test_a_models_errors_keep_their_kind(cluster, cases, log, batch_size):
    log.release()
    options = (
        "--backend-option",
        f"log={log.path}",
        "--backend-option",
        f"batch_size={batch_size}",
    )
    inputs = (1, "refuse", "flaky", *(["hang", "bug"] if batch_size == 1 else []))
    one = ("--executor-option", "replicas=1", "--timeout", 3)

    finished = cluster.bench(
        "run", cases(*inputs), *DOUBLER, *options, *ON_RAY, *one, "--output", "json"
    )

    rows, _ = results(finished, status=3)
    assert [row["output"] if row["status"] == "scored" else row["reason"] for row in rows] == [
        *("2", "not this one", "flaky", "hang", "the backend failed: KeyError: 'oops'")
    ][: len(inputs)]


def test_a_sample_that_kills_its_workers_fails_alone(cluster, cases):
    file = cases(*range(40), "crash", "bug", "odd", "refuse", *range(40), task_type="heavy")

    rows, _ = results(cluster.bench("score", file, *ON_RAY, "--output", "json"), status=3)

    crash, *others = (row["reason"] for row in rows if row["status"] == "error")
    assert crash.startswith("3 Ray workers died")
    assert others == ["the scorer heavy failed: KeyError: 'oops'", "Odd: very odd", "not this one"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--model", "doubler:doom"), "all is lost\n  Start again."),
        (("--model", "doubler:differs-by-node"), "Doubler is not the driver's"),
        ((*DOUBLER, "--executor-option", "gpus=4"), "has room for 0 replicas with gpus=4"),
        ((*DOUBLER, "--executor-option", "resources=a100"), "has a CPU and 'a100'"),
        ((*DOUBLER, "--ray-address", "127.0.0.1:6380"), "cannot join Ray at 127.0.0.1:6380"),
    ],
)
def test_a_bad_set_up_is_explained_and_leaves_no_run(cluster, cases, flags, said):
    finished = cluster.bench("run", cases(1), *ON_RAY, *flags)

    assert (finished.returncode, bench.list_runs()) == (2, [])
    assert said in finished.stderr
    assert "Traceback" not in finished.stderr


def test_a_worker_that_lacks_the_plugin_says_so(cluster, cases, tmp_path):
    plugin = shutil.copy(cluster.plugin, tmp_path / "only_here.py")

    finished = cluster.bench("run", cases(1), *DOUBLER, *ON_RAY, plugin=plugin)

    assert finished.returncode == 2
    assert "Ray node" in finished.stderr
    assert "No module named 'only_here'\n  Install the same bench" in finished.stderr


def test_a_worker_that_lacks_bench_says_so(cluster, cases, tmp_path):
    (tmp_path / "bench.py").write_text("raise ModuleNotFoundError('No module named bench')")
    only_there = ("--executor-option", "resources=bare")

    with cluster.with_worker("bare", PYTHONPATH=str(tmp_path)):
        finished = cluster.bench("run", cases(1), *DOUBLER, *ON_RAY, *only_there)

    assert finished.returncode == 2
    assert "Ray node 127.0.0.1: a worker could not start" in finished.stderr
    assert "No module named bench\n  Install the same bench" in finished.stderr


@pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")
def test_generated_code_runs_only_on_workers_that_have_the_sandbox(cluster, cases, tmp_path):
    escaped = tmp_path / "escaped"
    code = f"```python\nimport os\nos.system('echo > {escaped}')\ndef one(): return 1\n```"
    file = cases(1, task_type="code", output=code, test_list=["assert one() == 1"])
    command = ("score", file, *ON_RAY, "--output", "json", "--executor-option")

    without = cluster.bench(*command, "resources=worker")
    _, summary = results(cluster.bench(*command, "resources=head"))

    assert without.returncode == 2
    assert "Ray node" in without.stderr
    assert "generated code needs a sandbox" in without.stderr
    assert (summary[:4], escaped.exists()) == ([1, 1, 0, 1], False)


def test_a_busy_node_is_passed_over_and_a_full_cluster_given_up(cluster, cases, log):
    command = ("score", cases(1, task_type="heavy"), *ON_RAY)
    on_head = (*command, "--executor-option", "resources=head")
    first = cluster.start_bench(*on_head, "--scorer-option", f"log={log.path}")
    cluster.wait_until(lambda: log.entries() or first.poll())

    second = cluster.bench(*on_head, "--executor-option", "wait=1")
    anywhere = cluster.bench(*command)
    log.release()

    assert (cluster.finish(first).returncode, second.returncode, anywhere.returncode) == (0, 2, 0)
    assert "no free worker for 1 s" in second.stderr


@pytest.mark.model
def test_a_real_model_answers_as_it_does_locally(cluster, cases, small_model):
    model = ("--model", f"hf:{small_model}", "--max-tokens", 6, "--backend-option", "batch_size=2")
    command = ("run", cases(*range(8)), *model, "--prompt-template", "What is {{input}} times 2?")
    command += ("--backend-option", "device=cpu", "--output", "json")
    local = cluster.start_bench(*command)

    rows, summary = results(cluster.bench(*command, *ON_RAY))

    assert (rows, summary) == results(cluster.finish(local))
    assert len({row["output"] for row in rows}) > 1


def test_without_an_address_a_private_instance_listens_on_loopback_and_ends(namespace, cases, log):
    file = cases(*range(9), task_type="heavy")
    flags = ("--executor", "ray", "--backend-option", f"log={log.path}", "--output", "json")
    running = namespace.start_bench("run", file, *DOUBLER, *flags)
    namespace.wait_until(lambda: log.entries() or running.poll())
    sockets = namespace.finish(namespace.start("ss", "-Hltn")).stdout
    log.release()

    _, summary = results(namespace.finish(running))

    assert summary[:4] == [9, 9, 0, 6 / 9]
    assert {"127.0.0.1" in line.split()[3] for line in sockets.splitlines()} == {True}
    namespace.wait_until(lambda: not namespace.finish(namespace.start("ss", "-Hltn")).stdout)
