import json
import re
from collections import Counter

import pytest
from numpy.random import RandomState
from tokenizers import Tokenizer, models, pre_tokenizers

import bench
from bench.plugin import Sample, render_prompt
from bench.testing import FakeServer, aggregate, cli, score
from bench_plugin_hub.testing import check_benchmark, write_file

REPO = "amodaresi/NoLiMa"
NAMES = ["Imre", "Sanna", "Odile", "Kwame"]
NEEDLE = {
    "id": "0107Inv",
    "reasoning_type": "world_knowledge",
    "system_prompt": "Read with care.",
    "task_template": "Snippet:\n{haystack}\nAsked: {question}",
    "needle": "{CHAR} keeps {1} at home.",
    "questions": {"onehop": "Who could play {2}?", "twohop": "Who could join {3}?"},
    "character_set": NAMES,
    "tests": {"T1": {"input_args": ["an oboe", "a woodwind", "an orchestra"]}},
}


def book(lines):
    return "".join(f"line {number} of the tale runs on and on\n" for number in range(lines))


@pytest.fixture(autouse=True)
def files(empty_mirror):
    write_file(empty_mirror, REPO, "needlesets/needle_set.json", json.dumps([NEEDLE]))
    for number in range(1, 6):
        write_file(empty_mirror, REPO, f"haystack/rand_shuffle/rand_book_{number}.txt", book(4000))


def load(name, seed=0, **options):
    return list(bench.load_samples(name, seed=seed, source_options=options))


def test_the_default_is_eight_lengths_of_five_books_at_26_depths():
    samples = check_benchmark("nolima", source_options={"books": 1, "depths": 2})
    assert Counter(sample.category for sample in samples) == dict.fromkeys(
        ["250", "500", "1k", "2k", "4k", "8k", "16k", "32k"], 4
    )
    assert len(load("nolima:250")) == 2 * 5 * 26


def test_the_prompt_is_the_needle_sets_own():
    sample = load("nolima:250", books=1, depths=1)[1]
    system, user = render_prompt(sample)
    assert system == {"role": "system", "content": "Read with care."}
    assert user["content"].endswith("\nAsked: Who could join an orchestra?")
    assert f" and on {sample.expected_output} keeps an oboe at home.\nline " in user["content"]


def test_names_are_drawn_as_the_authors_draw_them_and_move_with_the_seed():
    names = [sample.expected_output for sample in load("nolima:250", books=2)]
    for start, seed in [(0, 42 + 107), (26, 42 + 107), (52, 42 + 107 + 1)]:
        draws = RandomState(seed)
        assert names[start : start + 26] == [draws.choice(NAMES) for _ in range(26)]
    assert names != [sample.expected_output for sample in load("nolima:250", seed=1, books=2)]


def test_length_and_depth_are_exact_in_the_models_own_tokens(empty_mirror):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.enable_truncation(16)
    tokenizer.save(str(empty_mirror / "tokenizer.json"))
    for sample in load("nolima:3k", books=1, depths=5, tokenizer=str(empty_mirror)):
        before, after = re.split(r"\w+ keeps an oboe at home\.", sample.input["context"])
        assert len(before.split()) == 30 * sample.extra["depth"]
        assert len(before.split()) + len(after.split()) == 3000


def test_without_a_tokenizer_a_token_is_four_characters():
    for sample in load("nolima", lengths=[300, 2000], books=1, depths=3):
        context, size = sample.input["context"], 4 * sample.extra["tokens"]
        assert len(context) == pytest.approx(size, abs=35)
        place = context.index(sample.expected_output)
        assert place == pytest.approx(size * sample.extra["depth"] / 100, abs=5)


def test_a_distractor_keeps_clear_of_the_needle(empty_mirror):
    entry = {**NEEDLE, "distractors": {"onehop": "A shop sold {2}.", "twohop": "A bus took {3}."}}
    write_file(empty_mirror, REPO, "needlesets/needle_set_w_Distractor.json", json.dumps([entry]))
    for sample in load("nolima:4k", needles="distractor", books=1):
        context = sample.input["context"]
        place = re.search("A shop sold a woodwind|A bus took an orchestra", context).start()
        assert 0.19 < place / len(context) < 0.81
        assert abs(place - context.index(" keeps an oboe")) / len(context) > 0.19


def test_a_needle_without_a_name_uses_its_gold_answers(empty_mirror):
    tests = {"T1": {"input_args": ["oboe", "it", "it"], "gold_answers": ["attic", "loft"]}}
    entry = {**NEEDLE, "needle": "The {1} is in the attic.", "tests": tests}
    write_file(empty_mirror, REPO, "needlesets/needle_set_hard.json", json.dumps([entry]))
    assert load("nolima:250", needles="hard", books=1)[0].references == ("attic", "loft")


def test_long_haystacks_come_from_the_long_books(empty_mirror):
    write_file(empty_mirror, REPO, "haystack/rand_shuffle_long/rand_book_1.txt", book(8000))
    assert len(load("nolima:64k", books=1, depths=2)[0].input["context"]) > 4 * 64_000
    with pytest.raises(bench.BenchError, match="too few for a haystack of 128,000"):
        load("nolima:128k", books=1, depths=2)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nolima:long", {}, "no config 'long'"),
        ("nolima:0", {}, "no config '0'"),
        ("nolima", {"books": 6}, "Give 1 to 5"),
        ("nolima", {"depths": 0}, "1 or more"),
        ("nolima:4k", {"lengths": [500]}, "both set the length"),
        ("nolima:250", {"tokenizer": "missing/tokenizer.json"}, "cannot load the tokenizer"),
    ],
)
def test_bad_options_say_what_to_do(name, options, message):
    with pytest.raises(bench.BenchError, match=message):
        load(name, **options)


@pytest.mark.parametrize(
    ("reply", "options", "right"),
    [
        ("It is Imre.", {}, True),
        ("imre", {}, False),
        ("It is Imre.", {"exact": True}, False),
        ("Not Imre, I think.\nSanna", {"last_line": True}, False),
        ("Let me see.\nImre\n", {"last_line": True, "exact": True}, True),
    ],
)
def test_the_name_must_be_in_the_reply(reply, options, right):
    sample = Sample(input="q", expected_output="Imre")
    assert score("nolima", sample, reply, options=options).value is right


def test_the_base_score_takes_each_questions_best_short_length():
    passes = {250: (4, 0), 500: (2, 2), 1000: (2, 1), 2000: (3, 3), 4000: (3, 2)}
    scores = [
        score(
            "nolima",
            Sample(input="q", expected_output="Imre", group=pair, extra={"tokens": length}),
            "Imre" if attempt < right else "Sanna",
        )
        for length, by_pair in passes.items()
        for pair, right in zip("ab", by_pair, strict=True)
        for attempt in range(4)
    ]
    summary = aggregate("nolima", scores)
    assert summary.metrics == {"base_score": (4 / 4 + 2 / 4) / 2}
    assert summary.notes[0].startswith("Effective length: 2,000 tokens")
    assert not aggregate("nolima", scores[8:]).metrics


def test_a_run_reports_how_far_the_model_can_read():
    def reply(body):
        text = body["messages"][-1]["content"]
        return re.search(r"(\w+) keeps an oboe", text)[1] if len(text) < 10_000 else "Nobody"

    options = ("--source-option", "books=1", "--source-option", "depths=2")
    with FakeServer(reply) as server:
        run = cli("run", "nolima", *options, "--model", "openai:m", "--base-url", server.url)
    assert "Effective length: 2,000 tokens" in run.stdout + run.stderr
    assert "four characters a token" in run.stderr
