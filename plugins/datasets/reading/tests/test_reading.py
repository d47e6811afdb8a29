import pytest

import bench
from bench.plugin import render_prompt
from bench.testing import FakeServer, cli
from bench_plugin_hub.testing import check_benchmark, write_file, write_split


def hotpot_row(id, answer):
    return {
        "id": id,
        "question": f"Which river drives mill {id}?",
        "answer": answer,
        "type": "bridge",
        "level": "hard",
        "supporting_facts": {"title": ["Mill"], "sent_id": [1]},
        "context": {
            "title": ["Mill", "Ferry"],
            "sentences": [["It grinds rye.", " A river drives it."], ["It runs daily."]],
        },
    }


def test_hotpotqa_gives_each_paragraph_its_title(empty_mirror):
    write_split(
        empty_mirror,
        "hotpotqa/hotpot_qa",
        "validation",
        [hotpot_row("a", "Aune")],
        config="distractor",
    )
    write_split(
        empty_mirror,
        "hotpotqa/hotpot_qa",
        "validation",
        [hotpot_row("b", "Erme")],
        config="fullwiki",
    )
    (sample,) = check_benchmark("hotpotqa")
    assert sample.input["context"] == (
        "Mill\nIt grinds rye. A river drives it.\n\nFerry\nIt runs daily."
    )
    assert (sample.id, sample.task_type) == ("a", "hotpotqa")
    assert [sample.id for sample in check_benchmark("hotpotqa:fullwiki")] == ["b"]


def test_natural_questions_keeps_every_answer_and_takes_shots_from_train(empty_mirror):
    repo = "google-research-datasets/nq_open"
    row = {"question": "who painted the weir", "answer": ["Rene\u0301\xa0Holt", "Holt"]}
    write_split(empty_mirror, repo, "validation", [row], config="nq_open")
    example = {"question": "who built the mill", "answer": ["Ada Stone"]}
    write_split(empty_mirror, repo, "train", [example], config="nq_open")
    (sample,) = check_benchmark("natural-questions", shots=1)
    assert sample.references == ("René Holt", "Holt")
    assert render_prompt(sample)[1] == {"role": "assistant", "content": "Ada Stone"}


def test_musique_keeps_the_answer_with_its_aliases_and_drops_unanswerable_twins(empty_mirror):
    hop = {"id": 1, "question": "x", "answer": "a hidden step", "paragraph_support_idx": 0}
    row = {
        "id": "2hop__1_2",
        "question": "Where was the miller born?",
        "answer": "Port Ash",
        "answer_aliases": ["Ash"],
        "answerable": True,
        "paragraphs": [
            {"idx": 0, "title": "Mill", "paragraph_text": "It is old.", "is_supporting": True}
        ],
        "question_decomposition": [hop, hop],
    }
    rows = [row, {**row, "answerable": False}]
    write_split(empty_mirror, "bdsaglam/musique", "validation", rows, config="answerable")
    (sample,) = check_benchmark("musique")
    assert (sample.references, sample.category) == (("Port Ash", "Ash"), "2 hops")
    assert "hidden step" not in str(render_prompt(sample))


def test_narrativeqa_asks_of_the_summary_unless_told_the_story(empty_mirror):
    summary = {"text": "A miller sails away.", "tokens": ["A"], "url": "", "title": "Away"}
    row = {
        "document": {"id": "d1", "kind": "movie", "summary": summary, "text": "FADE IN: a mill."},
        "question": {"text": "What does the miller do?", "tokens": ["What"]},
        "answers": [{"text": "He leaves.", "tokens": ["He"]}, {"text": "Sails", "tokens": ["S"]}],
    }
    write_split(empty_mirror, "deepmind/narrativeqa", "test", [row, row])
    first, second = check_benchmark("narrativeqa")
    assert first.input == {"context": "A miller sails away.", "question": row["question"]["text"]}
    assert first.references == ("He leaves.", "Sails")
    assert first.group == second.group == "d1"
    assert check_benchmark("narrativeqa:story")[0].input["context"] == "FADE IN: a mill."


def test_triviaqa_shows_either_kind_of_evidence_and_survives_repeated_ids(empty_mirror):
    web = {
        "question": "Which metal is in bronze?",
        "question_id": "q1",
        "question_source": "quiz",
        "entity_pages": {"title": [], "wiki_context": []},
        "search_results": {"title": ["Alloys"], "search_context": ["A page on alloys."]},
        "answer": {"value": "Tin", "aliases": ["Tin", "Sn"], "normalized_aliases": ["tin", "sn"]},
    }
    wiki = {
        **web,
        "entity_pages": {"title": ["Bronze"], "wiki_context": ["An article."]},
        "search_results": {"title": [], "search_context": []},
    }
    for config, rows in {"rc.web": [web], "rc": [web, wiki], "rc.nocontext": [web, wiki]}.items():
        write_split(empty_mirror, "mandarjoshi/trivia_qa", "validation", rows, config=config)
    (sample,) = check_benchmark("triviaqa")
    assert sample.input["context"] == "Alloys\nA page on alloys."
    assert sample.references == ("Tin", "Sn", "tin", "sn")
    both = check_benchmark("triviaqa:rc")
    assert both[1].input["context"] == "Bronze\nAn article."
    assert [sample.group for sample in both] == ["q1", "q1"]
    assert list(check_benchmark("triviaqa:rc.nocontext")[0].input) == ["question"]


def test_frames_is_stored_unscored_until_a_judge_reads_it(empty_mirror):
    table = (
        "\tPrompt\tAnswer\twikipedia_link_1\treasoning_types\twiki_links\n"
        "0\tHow old was the mill in 1900? \t40\tw/Mill\tNumerical | Temporal\t['w/Mill']\n"
    )
    write_file(empty_mirror, "google/frames-benchmark", "test.tsv", table)
    (sample,) = check_benchmark("frames", has_gold=False)
    assert (sample.expected_output, sample.extra["wiki_links"]) == ("40", ["w/Mill"])
    assert "w/Mill" not in str(render_prompt(sample))

    def reply(body):
        return "Verdict: [[correct]]" if body["model"] == "judge" else "It was forty years old."

    with FakeServer(reply) as server:
        run = ("run", "frames", "--model", "openai:m", "--base-url", server.url, "--output", "json")
        (alone,) = cli(*run).json["runs"][0]["benchmarks"]
        judge = ("--judge", "openai:judge", "--judge-url", server.url)
        (judged,) = cli(*run, *judge).json["runs"][0]["benchmarks"]
    assert (alone["unscored"], alone["score"]) == (1, None)
    assert judged["score"] == 1


def quality_row(**changes):
    return {
        "article": "The ferry left.\nNobody waved.",
        "question": "Who waved?",
        "question_unique_id": "7_X_1",
        "options": ["Nobody ", " Ann", "Bo", "Everyone"],
        "writer_label": 2,
        "gold_label": 1,
        "difficult": 0,
        **changes,
    }


def test_quality_counts_its_gold_from_one_and_reads_html_as_text(empty_mirror):
    html = (
        "<!DOCTYPE html><html><style>p {}</style><h1>Fog</h1>\n<p>\n Salt &amp;\n <i>rye</i><br/>"
        "again</p><p>2 &lt; 3</p></html>"
    )
    hard = quality_row(article=html, question_unique_id="8_X_1", gold_label=4, difficult=1)
    write_split(empty_mirror, "tasksource/QuALITY", "validation", [quality_row(), hard])
    first, second = check_benchmark("quality")
    assert (first.expected_output, first.category, first.choices[1]) == ("A", "easy", "Ann")
    assert (second.expected_output, second.category) == ("D", "hard")
    assert second.input["context"] == "Fog\n\nSalt & rye again\n\n2 < 3"
    assert first.group != second.group


def test_quality_refuses_a_copy_that_counts_from_nought(empty_mirror):
    write_split(empty_mirror, "tasksource/QuALITY", "validation", [quality_row(gold_label=0)])
    with pytest.raises(bench.BenchError, match="row 1: the row is not as quality expects"):
        list(bench.load_samples("quality"))


def test_qasper_makes_a_sample_of_each_question_with_each_annotators_answer(empty_mirror):
    def answer(**given):
        blank = {"unanswerable": False, "extractive_spans": [], "yes_no": None}
        return {**blank, "free_form_answer": "", "evidence": ["a telltale"], **given}

    answers = [
        [answer(yes_no=False), answer(yes_no=True)],
        [answer(unanswerable=True), answer(free_form_answer="Two small ones")],
        [answer(extractive_spans=["rye", "oats"], free_form_answer="grain")],
    ]
    paper = {
        "id": "2101.1",
        "title": "On Mills",
        "abstract": "We grind.",
        "full_text": {"section_name": ["Data", None], "paragraphs": [["One.", "Two."], ["Three."]]},
        "qas": {
            "question": ["Is it new?", "Which models?", "Which crops?"],
            "question_id": ["a", "b", "c"],
            "answers": [{"answer": each} for each in answers],
        },
    }
    write_file(empty_mirror, "allenai/qasper", "qasper/validation/0000.parquet", [paper])
    samples = check_benchmark("qasper")
    assert [sample.references for sample in samples] == [
        ("No", "Yes"),
        ("Unanswerable", "Two small ones"),
        ("rye, oats",),
    ]
    assert samples[0].input["context"] == (
        "On Mills\n\nAbstract\nWe grind.\n\nData\nOne.\nTwo.\n\nThree."
    )
    assert {sample.group for sample in samples} == {"2101.1"}
    assert "Unanswerable" in render_prompt(samples[2])[-1]["content"]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("hotpotqa", 103),
        ("natural-questions", 3610),
        ("musique", 52),
        ("narrativeqa", 50),
        ("triviaqa", 2),
        ("triviaqa:rc", 4),
        ("triviaqa:rc.nocontext", 4),
        ("triviaqa:rc.wikipedia", 2),
        ("frames", 824),
        ("quality", 106),
        ("qasper", 4),
    ],
)
def test_real_rows(hub_mirror, name, count):
    samples = check_benchmark(name, has_gold=name != "frames")
    assert len(samples) == count
    assert all(text.strip() for sample in samples for text in sample.input.values())


@pytest.mark.parametrize("name", ["hotpotqa", "musique", "triviaqa", "qasper"])
def test_real_examples_come_from_another_split(hub_mirror, name):
    samples = list(bench.load_samples(name, shots=2))
    examples = " ".join(message["content"] for message in samples[0].preamble)
    assert len(samples[0].preamble) == 4
    assert not any(f"Question: {sample.input['question']}" in examples for sample in samples)
