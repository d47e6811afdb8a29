import functools
import re
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import bench
from bench.testing import FakeServer


@pytest.fixture
def ask(capitals, tmp_path):
    """Evaluates a system with the cache on. Returns its first response, and if it was cached."""

    def evaluate(system, dataset=capitals, **settings):
        result = bench.evaluate(system, dataset, cache_dir=tmp_path / "cache", **settings)
        return result.rows[0].response, result.report.runs[0].benchmarks[0].cached == len(dataset)

    return evaluate


class Says:
    name = "same"

    def __init__(self, word):
        self.word, self.calls = word, 0

    def process(self, example):
        self.calls += 1
        self.last = example["id"]
        return str(self.word)


class Slotted:
    __slots__ = ("word",)

    def __init__(self, word):
        self.word = word

    def __call__(self, example):
        return self.word


def from_source(source):
    scope = {"__name__": "__main__"}
    exec(source, scope)
    return scope["system"]


def database(word):
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.execute("CREATE TABLE t AS SELECT ?", (word,))
    return lambda e: db.execute("SELECT * FROM t").fetchone()[0]


MAKERS = {
    "closure": lambda word: lambda e: word,
    "default": lambda word: lambda e, word=word: word,
    "partial": lambda word: functools.partial(lambda w, e: w, word),
    "attribute": Says,
    "slot": Slotted,
    "method": lambda word: Says(word).process,
    "path": lambda word: Says(Path(word)),
    "pattern": lambda word: lambda e, p=re.compile(word): p.pattern,
    "namespace": lambda word: functools.partial(lambda c, e: c.word, SimpleNamespace(word=word)),
    "body": lambda word: from_source(f"def system(e): return {word!r}"),
    "global": lambda word: from_source(f"W = {word!r}\ndef system(e): return W"),
    "helper": lambda word: from_source(f"def h(): return {word!r}\ndef system(e): return h()"),
    "class": lambda word: from_source(f"class system:\n def process(s, e): return {word!r}"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_systems_share_replies_only_if_they_are_the_same(make, ask):
    found = [ask(make(word)) for word in ("one", "two", "one")]
    assert found == [("one", False), ("two", False), ("one", True)]


def test_a_system_with_hidden_state_is_the_same_only_as_itself(ask):
    first = database("one")
    found = [ask(first), ask(database("two")), ask(first)]
    assert found == [("one", False), ("two", False), ("one", True)]


def test_a_system_with_a_vendors_client_is_known_by_its_server(ask):
    import openai

    def system(url):
        client = openai.OpenAI(base_url=url, api_key="none")

        def answer(example):
            reply = client.chat.completions.create(model="m", messages=example.messages)
            return reply.choices[0].message.content

        return answer

    with FakeServer("one") as one, FakeServer("two") as two:
        found = [ask(system(server.url)) for server in (one, two, one)]
    assert found == [("one", False), ("two", False), ("one", True)]


def test_counting_calls_makes_no_new_system_but_a_new_setting_does(ask):
    system = Says("one")
    assert [ask(system), ask(system), ask(Says("one"))][1:] == [("one", True)] * 2
    assert system.calls == 4
    system.word = "two"
    assert [ask(system), ask(system)] == [("two", False), ("two", True)]


def test_systems_may_share_a_log_of_their_calls(ask):
    log, count = [], 0

    def make(word):
        def system(example):
            nonlocal count
            count += 1
            log.append(word)
            return word

        return system

    assert [ask(make(word))[1] for word in ("one", "two", "one")] == [False, False, True]
    assert count == len(log) == 8


def test_a_changed_example_is_asked_again_and_a_moved_one_is_not(ask, capitals):
    def system(example):
        return example.get("hint", "none")

    ask(system)
    assert ask(system, capitals[::-1]) == ("none", True)
    assert ask(system, [{**row, "hint": "new"} for row in capitals]) == ("new", False)


def test_nothing_is_replayed_without_a_cache_dir(capitals):
    system = Says("one")
    for _ in range(2):
        bench.evaluate(system, capitals)
    assert system.calls == 8


def test_two_models_or_two_prompts_never_share_a_reply(ask):
    with FakeServer(lambda body: f"{body['model']} {body['messages'][0]['content']}") as server:
        found = [
            ask(bench.OpenAIProxy(server.url, model), system_prompt=prompt)
            for model, prompt in ("ap", "bp", "aq", "ap")
        ]
    assert found == [("a p", False), ("b p", False), ("a q", False), ("a p", True)]


def test_the_cache_holds_across_processes(tmp_path):
    script = (
        "import bench, sys\n"
        "WORDS = {'a', 'b', 'c'}\n"
        "def system(example): print('called'); return min(WORDS & {'a', 'x', 'y'})\n"
        "bench.evaluate(system, [{'context': 'c', 'answer': 'a'}], cache_dir=sys.argv[1])"
    )
    command = [sys.executable, "-c", script, tmp_path]
    printed = [subprocess.run(command, capture_output=True, check=True).stdout for _ in range(2)]
    assert printed == [b"called\n", b""]
