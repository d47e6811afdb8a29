import subprocess
import sys

SCRIPT = """
import importlib_metadata, sys

installed = importlib_metadata.entry_points
importlib_metadata.entry_points = lambda group: installed(group=group, value="bench._builtin")

import bench
from bench.evaluators import AnswerQuality
from bench.metrics import PassRate

rows = [{"id": n, "context": "x" * n, "answer": str(n % 3)} for n in (1, 2, 3, 4)]

def length(example):
    return len(example["context"])

def same(original, processed):
    return original["answer"] == processed["response"]

result = bench.evaluate([length], rows, [same], [PassRate("same")])
print(result.summary["length"]["pass_rate"], "0.500" in str(result))
for system, evaluator in ((length, AnswerQuality()), (bench.OpenAIProxy("127.0.0.1:9"), same)):
    try:
        bench.evaluate([system], rows, [evaluator])
    except bench.BenchError as error:
        print(error.problems[0].remedy)
print([name for name in sys.modules if name.startswith("bench_plugin")])
"""


def test_functions_are_evaluated_with_the_core_alone():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "0.5 True",
        "Install bench-plugin-qa.",
        "Install bench-plugin-openai.",
        "[]",
    ], done.stderr
