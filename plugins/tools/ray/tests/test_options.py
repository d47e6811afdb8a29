"""What holds without Ray."""

import subprocess
import sys

import pytest

from bench.testing import cli

ROW = '{"input": "1 + 1?", "expected_output": "2", "output": "2", "task_type": "qa"}'


@pytest.mark.parametrize("option", ["replicas=0", "gpus=-1", "gpus=1.5", "scorers=x", "wait=0"])
def test_a_bad_option_is_refused_by_name(option):
    outcome = cli("score", "-", "--executor", "ray", "--executor-option", option, stdin=ROW)

    assert outcome.exit_code == 2
    assert repr(option.partition("=")[0]) in outcome.stderr


def test_announcing_the_executor_does_not_import_ray():
    code = "import sys, bench_plugin_ray as p; print(*p.bench_executors(), 'ray' in sys.modules)"

    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "ray False\n"
