"""Each limit, tried with a small program that would end by itself without it."""

import os
import socket
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bench.plugin import Attempt, BenchError, Corpus, Response, Sample, SampleError
from bench.testing import score
from bench_plugin_code import bench_scorers

SAMPLE = Sample(input="Write f.", extra={"test_list": ["assert f() == 1"]})
Code = bench_scorers()["code"]
both_ways = pytest.mark.parametrize("unsafe", [False, True], ids=["sandboxed", "unsafe"])


def run(code, **options):
    return score(Code(**options), SAMPLE, f"import os, sys, time\ndef f(): return 1\n{code}")


def command_lines():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            yield path.read_bytes()
        except OSError:
            continue


def test_there_is_no_network():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket; socket.create_connection({listener.getsockname()}, 5)"
        assert "ConnectionRefusedError" in run(code).reason
        assert run(code, unsafe=True).value is True


def test_the_users_files_are_out_of_sight(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("private")
    for path in (tmp_path / "notes.txt", Path(__file__), Path(sys.prefix, "pyvenv.cfg")):
        assert "FileNotFoundError" in run(f"open({str(path)!r})").reason
    assert run(f"open({str(tmp_path / 'notes.txt')!r})", unsafe=True).value is True


def test_of_the_home_folder_only_the_way_to_python_is_seen():
    home, ways = Path.home(), set()
    for prefix in (Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()):
        ways |= set(prefix.relative_to(home).parts[:1] if prefix.is_relative_to(home) else ())
    seen = f"set(os.listdir({str(home)!r}) if os.path.exists({str(home)!r}) else ())"
    assert run(f"assert {seen} <= set({sorted(ways)}), {seen}").value is True


@both_ways
def test_the_environment_is_out_of_sight(monkeypatch, unsafe):
    monkeypatch.setenv("MADE_UP_KEY", "x")
    assert run("assert 'MADE_UP_KEY' not in os.environ", unsafe=unsafe).value is True


def test_other_processes_are_out_of_sight_and_it_has_no_privileges():
    assert run("assert sum(map(str.isdigit, os.listdir('/proc'))) == 2").value is True
    assert run("assert 'CapPrm:\\t' + '0' * 16 in open('/proc/self/status').read()").value is True


@both_ways
def test_each_program_has_a_temporary_folder_of_its_own(unsafe):
    code = "open('mine.txt', 'x').close(); import tempfile; tempfile.mkstemp()"
    assert [run(code, unsafe=unsafe).value for _ in range(2)] == [True, True]
    assert not Path("mine.txt").exists()


def test_nothing_else_is_writable():
    folders = "['/', '/dev', '/usr/lib', *filter(os.path.isdir, sys.path)]"
    assert run(f"assert all(os.statvfs(f).f_flag & os.ST_RDONLY for f in {folders})").value is True


def test_files_are_limited_in_total():
    verdict = run("for n in range(100): open(str(n), 'wb').write(bytes(2**20))")
    assert "No space left" in verdict.reason


@both_ways
def test_cpu_time_is_limited(unsafe):
    verdict = run("while time.process_time() < 5: pass", cpu_seconds=1, unsafe=unsafe)
    assert (verdict.value, verdict.reason) == (False, "it used more than 1 s of CPU time")


def test_time_spent_off_the_cpu_does_not_count_until_the_wall_limit():
    assert run("time.sleep(1.2)", cpu_seconds=1).value is True
    late = Attempt(SAMPLE, [Response("import time\ntime.sleep(20)\nf = lambda: 1")])
    assert Code(wall_seconds=3).score(late).reason == "it had not finished after 3 s"


@both_ways
def test_memory_is_limited(unsafe):
    code = "bytes(300 * 2**20)"
    assert "more than 200 MB" in run(code, memory_mb=200, unsafe=unsafe).reason
    assert run(code, unsafe=unsafe).value is True


def test_processes_are_limited_for_each_program_alone():
    code = "for _ in range({}):\n    if not os.fork(): time.sleep(20); os._exit(0)\ntime.sleep(0.5)"
    assert "BlockingIOError" in run(code.format(80)).reason
    with ThreadPoolExecutor(2) as pool:
        assert [verdict.value for verdict in pool.map(run, [code.format(40)] * 2)] == [True, True]


@both_ways
def test_output_is_limited(unsafe):
    code = "for _ in range({}): print('x' * 2**20)"
    assert run(code.format(2), unsafe=unsafe).value is True
    assert run(code.format(20), unsafe=unsafe).reason == "it printed more than 16 MB"


def test_nothing_is_left_running():
    name = uuid.uuid4().hex
    code = f"import subprocess; subprocess.Popen([{name!r}, '20'], executable='sleep', "
    assert run(code + "start_new_session=True)").value is True
    assert not [line for line in command_lines() if name.encode() in line]


@both_ways
@pytest.mark.parametrize(
    "code",
    [
        "exit(0)",
        "os._exit(0)",
        "def f(): sys.exit()",
        "os.kill(os.getpid(), 9)",
        """os.write(3, b"{'passed': True}"); os._exit(0)""",
    ],
)
def test_leaving_before_the_tests_finish_does_not_pass(code, unsafe):
    verdict = run(code, unsafe=unsafe)
    assert verdict.value is False
    assert "before the tests finished" in verdict.reason


def test_ordinary_programs_work():
    code = (
        "import attrs, dataclasses, multiprocessing, sqlite3, threading\n"
        "@dataclasses.dataclass\nclass Point:\n    x: 'int'\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(repr, [Point(1)])\n"
        "threading.Thread(target=time.sleep, args=[20]).start()\nprint('é')"
    )
    verdict = run(code)
    assert verdict.value is True, verdict.reason


def test_chance_plays_no_part():
    code = "import random; raise ValueError(random.random(), hash('a'))"
    assert run(code).reason == run(code).reason


def test_without_bubblewrap_the_run_stops_and_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BenchError, match=r"(?s)not installed.*install bubblewrap.*--unsafe-code"):
        Code().prepare(Corpus([SAMPLE]))
    assert run("", unsafe=True).value is True


def test_a_sandbox_that_fails_to_start_is_an_error_and_not_a_wrong_answer(tmp_path, monkeypatch):
    prepared = Code().prepare(Corpus([SAMPLE]))
    assert prepared.unsafe is False
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: no namespaces' >&2\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(SampleError, match="no namespaces"):
        prepared.score(Attempt(SAMPLE, [Response("f = lambda: 1")]))
    with pytest.raises(BenchError, match="no namespaces"):
        Code().prepare(Corpus([SAMPLE]))
