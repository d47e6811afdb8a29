"""Ray runs only in namespaces of its own: it reaches no network, and nothing outlives the tests."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

PLUGIN = Path(__file__).with_name("ray_test_plugin.py")
ADDRESS = "127.0.0.1:6379"
_OWN_USER = [] if os.name == "posix" and os.geteuid() == 0 else ["--user", "--map-root-user"]


def _wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return found


class Namespace:
    wait_until = staticmethod(_wait_until)
    plugin = PLUGIN

    def __init__(self, first_process, folder):
        self._enter = [shutil.which("nsenter"), f"-t{first_process}", "--net", "--pid", "--mount"]
        self._enter += ["--user", "--preserve-credentials"] if _OWN_USER else []
        self.folder = folder
        self.children = []
        self._nodes_added = 0
        self._environment = {
            "HOME": str(folder),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "HF_HUB_OFFLINE": "1",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_TMPDIR": str(folder),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_worker_niceness": "0",
        }

    def start(self, *command, log=None, **environment):
        output = log or subprocess.PIPE
        process = subprocess.Popen(
            [*self._enter, f"--wd={self.folder}", *map(str, command)],
            env=os.environ | self._environment | environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            text=True,
        )
        self.children.append(process)
        return process

    def start_bench(self, *arguments, plugin=PLUGIN):
        return self.start(sys.executable, "-m", "bench", *arguments, "--plugin", plugin)

    def bench(self, *arguments, **options):
        return self.finish(self.start_bench(*arguments, **options))

    def finish(self, process):
        stdout, stderr = process.communicate(timeout=300)
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def kill(self, pid, how="KILL"):
        assert self.finish(self.start("sh", "-c", f"kill -{how} {int(pid)}")).returncode == 0

    def start_node(self, name, *flags, **environment):
        log = self.folder / f"{name}.log"
        command = ["/bin/sh", "-c", f'echo $$ > {name}.pid; exec "$@"', "sh"]
        command += [sys.executable, "-m", "ray.scripts.scripts", "start", "--block", *flags]
        command += ["--num-cpus=1", "--object-store-memory=100000000", "--disable-usage-stats"]
        command += [f"--resources={json.dumps({name: 1})}"]
        command += ["--node-ip-address=127.0.0.1"]
        environment = {"PYTHONPATH": str(PLUGIN.parent), "PYTHONUNBUFFERED": "1"} | environment
        with log.open("w") as output:
            process = self.start(*command, log=output, TEST_NODE=name, **environment)
        _wait_until(lambda: "runtime started" in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        return process

    def add_worker(self, name, *flags, **environment):
        self._nodes_added += 1
        # Nodes on one machine would otherwise race for the same ports.
        lowest = 20000 + 500 * self._nodes_added
        ports = (f"--min-worker-port={lowest}", f"--max-worker-port={lowest + 499}")
        return self.start_node(name, f"--address={ADDRESS}", *ports, *flags, **environment)

    @contextlib.contextmanager
    def with_worker(self, name, **environment):
        process = self.add_worker(name, **environment)
        try:
            yield
        finally:
            self.kill((self.folder / f"{name}.pid").read_text(), "TERM")
            process.wait()


@contextlib.contextmanager
def _namespace():
    pytest.importorskip("ray", reason="needs the extra 'ray'")
    if missing := [tool for tool in ("unshare", "nsenter", "ip") if not shutil.which(tool)]:
        pytest.skip(f"needs Linux's {' and '.join(missing)}")
    command = ["unshare", *_OWN_USER, "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
    # It ends, and all else in it, when its input closes: so also if pytest is killed.
    command += ["sh", "-c", "ip link set lo up && echo ready && cat"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    # A short path, as Ray's sockets go there.
    with tempfile.TemporaryDirectory() as folder, subprocess.Popen(command, **pipes) as holder:
        if not holder.stdout.readline():
            pytest.skip(f"needs network and PID namespaces: {holder.stderr.read().decode()}")
        first_process = Path(f"/proc/{holder.pid}/task/{holder.pid}/children").read_text()
        namespace = Namespace(int(first_process), Path(folder))
        try:
            yield namespace
        finally:
            holder.stdin.close()
            for process in namespace.children:
                process.wait()
                for pipe in filter(None, (process.stdout, process.stderr)):
                    pipe.close()


@pytest.fixture
def namespace():
    with _namespace() as empty:
        yield empty


@pytest.fixture(scope="module")
def cluster():
    """The nodes `head` and `worker`, with a CPU each. The worker claims GPUs, and has no PATH."""
    with _namespace() as inside:
        inside.start_node("head", "--head", "--port=6379", "--include-dashboard=false")
        inside.add_worker("worker", "--num-gpus=2", PATH=os.devnull)
        yield inside
