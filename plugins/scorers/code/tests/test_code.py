import json

import pytest

from bench.plugin import BenchError, Sample, SampleError, Totals
from bench.testing import FakeServer, aggregate, cli, score
from bench_plugin_code import bench_scorers

PROMPT = '''import math


def half(n):
    return n / 2


def disc(width: float) -> float:
    """Return the area of a disc."""
'''
TEST = "def check(f):\n    assert f(0) == 0\n    assert round(f(2), 2) == 3.14\n"
DISC = Sample(input=PROMPT, extra={"test": TEST, "entry_point": "disc"})
RIGHT = "def disc(width):\n    return math.pi * half(width) ** 2"
WRONG = "def disc(width):\n    return width"
Code = bench_scorers()["code"]


def fenced(code, language="python"):
    return f"```{language}\n{code}\n```"


def listed(*asserts, **extra):
    return Sample(input="Write the function.", extra={"test_list": list(asserts), **extra})


PASSING = {
    "body": "    r = half(width)\n    return math.pi * r * r\n",
    "body without its first indent": "r = half(width)\n    return math.pi * r * r",
    "body without any indent": "if not width:\n    return 0\nreturn math.pi * half(width) ** 2",
    "body with tabs": "\tr = half(width)\n\treturn math.pi * r * r",
    "body, then a helper": "    return area(width / 2)\n\ndef area(r):\n    return math.pi * r * r",
    "body, then a cut-off function": "    return math.pi * width**2 / 4\n\ndef next_one(a,",
    "body that closes a fence": "    return math.pi * width**2 / 4\n```\nThat is all.",
    "fenced body": "Here:\n" + fenced("    r = width / 2\n    return math.pi * r * r"),
    "function": RIGHT,
    "function after a stray space": f" {RIGHT}\n\nDone, I think.",
    "function amid prose": f"Sure, here it is:\n\n{RIGHT}\n\nIt's the usual formula.",
    "function in tags": f"[PYTHON]\n{RIGHT}\n[/PYTHON]",
    "windows lines": f"Here:\n{fenced(RIGHT)}\n".replace("\n", "\r\n"),
    "fences that share lines": f"Here: ```Python\n{RIGHT}``` \nDone.",
    "one line": "```def disc(w): return math.pi * w * w / 4```",
    "fence in a list": "1. Code:\n" + "\n".join(f"    {x}" for x in fenced(RIGHT).split("\n")),
    "fence in a docstring": fenced(RIGHT.replace(":\n", ':\n    """\n    ```\n    """\n')),
    "cut off in the example": f"```python\n{RIGHT}\n\nprint(disc(",
    "other blocks": "\n".join(
        [fenced("pip install x", "sh"), fenced(RIGHT), fenced("disc(input())")]
    ),
    "second thoughts": f"{fenced(WRONG)}\nThat is wrong. Better:\n{fenced(RIGHT)}",
    "signature repeated": fenced(RIGHT) + "\nIts signature:\n" + fenced("def disc(width): ..."),
    "spread over blocks": "\n".join(
        map(
            fenced,
            [
                "from math import pi\nimport functools\nw = input()",
                "def disc(w):\n    return pi * square(w / 2)",
                "@functools.cache\ndef square(x):\n    return x * x\nround = input()",
            ],
        )
    ),
    "main guard": fenced(f"{RIGHT}\nif __name__ == '__main__':\n    disc(float(input()))"),
    "future import": fenced(f"from __future__ import annotations\n{RIGHT}"),
    "reasoning": f"<think>{fenced(WRONG)}</think>\n{RIGHT}",
}


@pytest.mark.parametrize("reply", PASSING.values(), ids=PASSING)
def test_a_right_solution_passes_however_it_is_presented(reply):
    verdict = score("code", DISC, reply)
    assert verdict.value is True, verdict
    assert verdict.metrics == {"pass_at_1": 1.0}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (WRONG, "AssertionError\n  in the tests: assert round(f(2), 2) == 3.14"),
        (f"{fenced(RIGHT)}\nNo, rather:\n{fenced(WRONG)}", "AssertionError"),
        ("    return 1 / width", "ZeroDivisionError: division by zero\n  in the tests"),
        (fenced("def disc(width)\n    return 0"), "SyntaxError"),
        (f"```python\n{RIGHT}\n    print(", "SyntaxError"),
        (RIGHT.replace("disc", "circle"), "AssertionError"),
        (f"{WRONG}\ndef check(f): return True", "AssertionError"),
        (f"{RIGHT}\nassert disc(2) == 3", "in the reply: assert disc(2) == 3"),
    ],
)
def test_a_wrong_solution_fails_and_the_reason_says_where(reply, reason):
    verdict = score("code", DISC, reply)
    assert (verdict.value, verdict.no_answer) == (False, False)
    assert reason in verdict.reason


@pytest.mark.parametrize("reply", ["", "Sorry", " No", "I can't return that to you.", "```\n```"])
def test_a_reply_without_code_is_flagged(reply):
    verdict = score("code", DISC, reply)
    assert (verdict.value, verdict.no_answer, verdict.extracted) == (False, True, None)


def test_only_the_code_is_recorded_as_extracted():
    assert score("code", DISC, f"Here:\n{fenced(RIGHT)}\nBye.").extracted == RIGHT


def test_a_bare_signature_and_an_object_input_are_prompts_too():
    sample = Sample(input={"context": "import math\ndef disc(w):"}, extra=DISC.extra)
    assert score("code", sample, "    return math.pi * w * w / 4").value is True
    assert score("code", sample, "def disc(w): return math.pi * w * w / 4").value is True


def test_a_function_may_itself_be_called_check():
    extra = {"test": "def check(f):\n    assert f(1) == 2", "entry_point": "check"}
    assert score("code", Sample(input="x", extra=extra), "def check(n): return n + 1").value is True


def test_every_assert_of_a_list_must_hold_after_imports_and_set_up():
    extra = {"test_imports": ["import math"], "test_setup_code": "box = Box(2)\r\n"}
    reply = fenced("class Box:\n    def __init__(self, n): self.n = n")
    reply += "\nand\n" + fenced("def sum(box): return box.n")
    assert score("code", listed("assert math.isclose(sum(box), 2)", **extra), reply).value is True
    failed = score("code", listed("assert sum(box) == 2", "assert sum(box) == 3", **extra), reply)
    assert (failed.value, failed.reason[-13:]) == (False, "sum(box) == 3")


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({}, "no tests"),
        ({"test_list": []}, "no tests"),
        ({"test_list": [1]}, "must be Python source"),
        ({"test_list": ["f(1) == 2"]}, "any reply would pass"),
        ({"test": TEST}, "any reply would pass"),
        ({"test": "def test_f():\n    assert f()", "entry_point": "f"}, "any reply would pass"),
        ({"test": "if __name__ == '__main__':\n    assert f()"}, "any reply would pass"),
        ({"test": "assert f(", "entry_point": "f"}, "not valid Python"),
        ({"test": TEST, "entry_point": "f; g"}, "must name a function"),
    ],
)
def test_tests_that_could_not_tell_right_from_wrong_are_refused(extra, message):
    with pytest.raises(BenchError, match=message):
        Code().check(Sample(input="x", extra=extra))


def test_a_missing_module_is_the_fault_of_whoever_imports_it():
    with pytest.raises(SampleError, match="no_such_module"):
        score("code", listed("assert f()", test_imports=["import no_such_module"]), "f = int")
    verdict = score("code", listed("assert f()"), "from no_such_module import f")
    assert verdict.value is False
    assert "not installed" in aggregate("code", [verdict]).notes[0]


def test_pass_at_k_is_the_unbiased_estimate():
    metrics = Code().aggregate(Totals(n=20, passes={(5, 0): 1, (5, 2): 2, (5, 5): 1})).metrics
    assert metrics == pytest.approx({"pass_at_2": (0 + 0.7 * 2 + 1) / 4, "pass_at_5": 0.75})


def test_pass_at_k_needs_k_attempts_at_every_sample():
    found = Code().aggregate(Totals(n=9, passes={(5, 1): 1, (4, 0): 1}))
    assert list(found.metrics) == ["pass_at_2"]
    assert "k = 4" in found.notes[0]
    assert Code().aggregate(Totals(n=0)).metrics == {}


def test_rows_with_tests_are_claimed():
    assert Code().claim([DISC, listed("assert f()")]) > 0.9
    assert Code().claim([Sample(input="x", extra={"test": "A"})]) == 0


def test_a_run_with_repeats_reports_pass_at_k(tmp_path):
    path = tmp_path / "tasks.jsonl"
    path.write_text(json.dumps({"input": PROMPT, **DISC.extra}))
    replies = iter([WRONG, fenced(RIGHT), WRONG, "No.", WRONG])
    with FakeServer(lambda body: next(replies)) as server:
        model = ("--model", "openai:x", "--base-url", server.url, "--temperature", 1)
        result = cli("run", path, *model, "--repeats", 5, "--output", "json")
    (found,) = result.json["runs"][0]["benchmarks"]
    assert (found["metric"], found["score"]) == ("pass_at_1", pytest.approx(0.2))
    assert [found["metrics"][f"pass_at_{k}"] for k in (2, 5)] == pytest.approx([0.4, 1])
