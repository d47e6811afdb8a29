"""The way to the Hub, against a stand-in on loopback."""

import json

import pytest

from bench_plugin_hub.testing import write_file, write_split

ROWS = [{"question": "Which bird cannot fly?", "answer": "kiwi"}]
READ = """
import json, bench
from bench_plugin_hub.repository import open_repository
try:
    repository = open_repository("aviary/birds", {revision!r})
    print(json.dumps([repository.provenance, list(repository.rows("test"))]))
except bench.BenchError as error:
    print(error)
"""
STREAM = """
import bench
for source in {sources!r}:
    try:
        print([sample.expected_output for sample in bench.load_samples(source)])
    except bench.BenchError as error:
        print(error)
"""


@pytest.fixture
def read(hub, online):
    write_split(hub.root, "aviary/birds", "test", ROWS)
    write_split(hub.root, "aviary/birds", "train", ROWS * 2)

    def run(revision=None, **variables):
        done = online(READ.format(revision=revision), **variables)
        assert done.stderr == ""
        return done.stdout

    return run


def test_only_the_split_is_fetched_at_the_pinned_revision_and_only_once(hub, read):
    first = read(hub.commit)
    assert json.loads(first) == [{"id": "aviary/birds", "revision": hub.commit}, ROWS]
    files = ["README.md", "default/test-00000-of-00001.parquet"]
    assert hub.downloads == [f"{hub.commit}/{file}" for file in files]
    hub.seen.clear()
    assert read(hub.commit) == first
    assert hub.seen == []


def test_an_unpinned_set_records_its_commit_and_is_read_again_when_the_hub_is_down(hub, read):
    first = read()
    assert json.loads(first)[0]["revision"] == hub.commit
    hub.status = 503
    assert read() == first
    assert read(HF_HUB_OFFLINE="1") == first


def test_a_gated_set_says_how_to_get_in_and_opens_with_a_token(hub, read):
    hub.gated.add("aviary/birds")
    refusal = read(HF_TOKEN="hf_other")
    assert "is gated" in refusal
    assert f"{hub.url}/datasets/aviary/birds" in refusal
    assert "HF_TOKEN" in refusal
    assert "hf_other" not in refusal
    assert json.loads(read(HF_TOKEN="hf_accepted"))[1] == ROWS


def test_no_network_points_to_the_mirror(hub, read):
    hub.shutdown()
    hub.server_close()
    assert "does not answer" in (message := read())
    assert "BENCH_HUB_MIRROR" in message
    assert "HF_HUB_OFFLINE is set" in read(HF_HUB_OFFLINE="1")


def test_a_lost_revision_is_not_replaced_by_another(read):
    assert "has no revision " + "a" * 40 in read("a" * 40)


def test_a_branch_with_slashes_can_be_read(hub, read):
    hub.revisions.add("refs/convert/parquet")
    assert json.loads(read("refs/convert/parquet"))[1] == ROWS


def test_any_data_set_is_streamed_and_its_troubles_are_explained(hub, online):
    for name in ("birds", "closed", "scripted"):
        write_split(hub.root, f"aviary/{name}", "test", ROWS)
    write_split(hub.root, "aviary/birds", "train", [{"question": "?", "answer": "unwanted"}])
    hub.gated.add("aviary/closed")
    write_file(hub.root, "aviary/scripted", "scripted.py", "raise SystemExit('it ran')")
    names = ("birds", "closed", "scripted", "absent", "birds:owls")
    done = online(STREAM.format(sources=[f"hub:aviary/{name}" for name in names]))
    assert done.stderr == ""
    assert done.stdout.startswith("['kiwi']\n")
    assert "aviary/closed is gated" in done.stdout
    assert "aviary/scripted is loaded by a script" in done.stdout
    assert "has no data set aviary/absent" in done.stdout
    assert "aviary/birds has no config 'owls'" in done.stdout
    assert not any("train" in file for file in hub.downloads)
