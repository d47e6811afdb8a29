import pytest

import bench
from bench.testing import FakeServer, cli
from bench_plugin_hub.testing import check_benchmark, write_file, write_split


def write_news(mirror, sources, targets):
    write_file(mirror, "alexfabbri/multi_news", "data/test.src.cleaned", sources)
    write_file(mirror, "alexfabbri/multi_news", "data/test.tgt", targets)


def test_multi_news_pairs_lines_whatever_separators_they_hold(empty_mirror):
    write_news(
        empty_mirror,
        "Rain\u2028fell. NEWLINE_CHAR Roads shut. ||||| Schools too. |||||\nA fair opened.\n",
        "– Heavy rain closed things.\n– Crowds came – again.\n",
    )
    first, second = check_benchmark("multi-news")
    assert first.input["context"] == (
        "Article 1:\nRain\u2028fell.\nRoads shut.\n\nArticle 2:\nSchools too."
    )
    assert first.expected_output == "Heavy rain closed things."
    assert second.expected_output == "Crowds came – again."


def test_multi_news_files_of_different_lengths_are_an_error(empty_mirror):
    write_news(empty_mirror, "One.\nTwo.\n", "– Just one.\n")
    with pytest.raises(bench.BenchError, match="do not pair"):
        list(bench.load_samples("multi-news"))


def test_dialogsum_asks_each_dialogue_once_with_all_its_summaries(empty_mirror):
    table = (
        "id,dialogue,summary,topic\n"
        'test_0_1,"#Person1#: Tea?\n#Person2#: Yes.",An offer is taken.,tea\n'
        "test_1_1,#Person1#: Bye.,Someone goes home.,leaving\n"
        'test_0_2,"#Person1#: Tea?\n#Person2#: Yes.",They share a drink.,drinks\n'
    )
    write_file(empty_mirror, "knkarthick/dialogsum", "test.csv", table)
    assert [sample.references for sample in check_benchmark("dialogsum")] == [
        ("An offer is taken.", "They share a drink."),
        ("Someone goes home.",),
    ]


def write_scrolls(mirror, task, *rows):
    rows = [{"id": id, "pid": f"{id}_0", "input": text, "output": out} for id, text, out in rows]
    write_file(mirror, "tau/scrolls", f"{task}.zip", rows, member=f"{task}/validation.jsonl")


def test_qmsum_takes_the_query_from_the_front_and_groups_by_meeting(empty_mirror):
    meeting = "Chair: Red?\n\nClerk: Blue."
    write_scrolls(
        empty_mirror,
        "qmsum",
        ("va-sq-1", f"What colour?\n\n{meeting}", "They chose blue."),
        ("va-sq-1", f"What colour?\n\n{meeting}", "Blue won out."),
        ("va-gq-1", f"Sum it up.\n\n{meeting}", "Colours were weighed."),
        ("va-gq-2", "Sum it up.\n\nChair: Adjourned.", "It ended early."),
    )
    first, second, third = check_benchmark("qmsum")
    assert first.input == {"context": meeting, "question": "What colour?"}
    assert first.references == ("They chose blue.", "Blue won out.")
    assert first.group == second.group != third.group


def test_summscreenfd_is_not_split_and_scores_the_geometric_mean_of_the_averages(empty_mirror):
    write_scrolls(
        empty_mirror,
        "summ_screen_fd",
        ("fd_A_01x01", "[Pier]\n\nAnn: Go.", "ann sails home"),
        ("fd_A_01x02", "Bo: Stay.", "home sails ann"),
    )
    assert check_benchmark("summscreenfd")[0].input == {"context": "[Pier]\n\nAnn: Go."}
    with FakeServer("ann sails home") as server:
        model = ("--model", "openai:m", "--base-url", server.url)
        (result,) = cli("run", "summscreenfd", *model, "--output", "json").json["runs"][0][
            "benchmarks"
        ]
    assert result["metric"] == "rouge_geomean"
    assert result["score"] == pytest.approx((1 * (1 / 2) * (2 / 3)) ** (1 / 3), abs=1e-4)


def test_meetingbank_goes_by_uid_and_groups_a_meetings_items(empty_mirror):
    rows = [
        {"summary": "A permit is granted.", "uid": uid, "id": 0, "transcript": "all in favour"}
        for uid in ("AshCC_0101_1", "AshCC_0101_CB_2", "AshCC_0202_1")
    ]
    write_file(empty_mirror, "huuuyeah/meetingbank", "test.json", rows)
    samples = check_benchmark("meetingbank")
    assert [sample.id for sample in samples] == [row["uid"] for row in rows]
    assert [sample.group for sample in samples] == ["AshCC_0101", "AshCC_0101", "AshCC_0202"]


def test_govreport_leaves_room_for_a_page(empty_mirror):
    row = {"report": "The bridges were inspected.", "summary": "Most bridges are sound."}
    write_split(empty_mirror, "ccdv/govreport-summarization", "test", [row], config="document")
    (sample,) = check_benchmark("govreport")
    assert sample.input == {"context": row["report"]}
    assert sample.params.max_tokens > 1000


@pytest.mark.parametrize(
    ("name", "split", "count", "references"),
    [
        ("multi-news", "test", 20, 1),
        ("dialogsum", "test", 16, 3),
        ("dialogsum", "validation", 20, 1),
        ("qmsum", "validation", 27, 1),
        ("summscreenfd", "validation", 10, 1),
        ("meetingbank", "validation", 4, 1),
        ("govreport", "test", 8, 1),
    ],
)
def test_real_rows(hub_mirror, name, split, count, references):
    samples = check_benchmark(name, split=split)
    assert len(samples) == count
    assert {len(sample.references) for sample in samples} == {references}
    for sample in samples:
        assert "NEWLINE_CHAR" not in sample.input["context"]
        assert "|||||" not in sample.input["context"]
