"""What a person sees on a terminal, and in a shell."""

import contextlib
import os
import pty
import re
import subprocess
import sys

import pytest

from bench.testing import FakeServer, cli


def on_a_terminal(*arguments, **environment):
    ours, theirs = pty.openpty()
    inherited = {k: v for k, v in os.environ.items() if k not in ("NO_COLOR", "FORCE_COLOR")}
    variables = {**inherited, "TERM": "xterm-256color", "COLUMNS": "80", **environment}
    command = [sys.executable, "-m", "bench", *map(str, arguments)]
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=variables):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


@pytest.fixture
def slow_run(sums):
    with FakeServer("1", latency=0.1) as server:
        file = sums(20, category="a_category_with_a_very_long_name_indeed_that_goes_on")
        yield ("run", file, "--model", "openai:fake", "--base-url", server.url, "--concurrency", 4)


COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3\d|9\d)[;m]")


def test_progress_has_rate_score_and_time_left_and_the_report_fits(slow_run):
    shown = on_a_terminal(*slow_run)

    assert re.search(r"\d+/20 +[\d.]+/s +score [\d.]+% +\d:\d\d left", shown)
    assert COLOUR.search(shown)
    report = re.sub(r"\x1b\[[\d;?]*\w", "", shown[shown.index("20/20 in") :])
    assert max(map(len, report.splitlines())) <= 80
    for metric in ("f1", "exact_match", "recall", "contains"):
        assert re.search(rf"{metric} 0\.050 \(0\.009–0\.236\)", report)


def test_no_color_is_honoured(slow_run):
    assert not COLOUR.search(on_a_terminal(*slow_run, NO_COLOR="1"))


def test_off_a_terminal_there_are_only_plain_lines(slow_run):
    outcome = cli(*slow_run)

    assert "\x1b" not in outcome.stdout + outcome.stderr
    assert "20/20" in outcome.stderr
    assert "20/20" not in outcome.stdout


def test_bash_completes_commands_and_flags():
    script = """
        eval "$(bench completion bash)"
        COMP_WORDS=(bench comp); COMP_CWORD=1; _bench_completion bench; echo "${COMPREPLY[@]}"
        COMPREPLY=(); COMP_WORDS=(bench run --max-d); COMP_CWORD=2; _bench_completion bench
        echo "${COMPREPLY[@]}"
    """
    path = os.pathsep.join([os.path.split(sys.executable)[0], os.environ["PATH"]])

    done = subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, env={**os.environ, "PATH": path}
    )

    assert done.stdout.splitlines() == ["compare completion", "--max-drop"]


@pytest.mark.parametrize("output", ["table", "json", "csv"])
def test_a_closed_pipe_is_not_a_failed_gate_and_files_are_still_saved(rows_file, tmp_path, output):
    file = rows_file({"input": f"q{n}", "expected_output": "a", "output": "a"} for n in range(200))
    command = [sys.executable, "-m", "bench", "score", file, "--output", output]
    reading, writing = os.pipe()
    os.close(reading)

    done = subprocess.run(
        [*command, "--save", tmp_path / "saved.jsonl"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)

    assert done.returncode == 141
    assert b"Traceback" not in done.stderr
    assert len((tmp_path / "saved.jsonl").read_text().splitlines()) == 200
