"""Finding the fields in people's own columns."""

import pytest

import bench
from bench.testing import cli

CHAT = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]


@pytest.mark.parametrize(
    ("row", "expected_input", "reference"),
    [
        ({"Question": "Q", "Expected Answer": "A"}, "Q", "A"),
        ({"userPrompt": "Q", "ground-truth": "A", "answer": "a model's"}, "Q", "A"),
        ({"Review #": "R1", "Review Text": "Q", "Sentiment": "A"}, "Q", "A"),
        ({"### Question": "Q", "### Answer": "A", "notes": "a longer text"}, "Q", "A"),
        ({"question": 1, "prompt": "Q", "answer": "A"}, "Q", "A"),
        ({"prompt": "Q", "sql": "A"}, "Q", "A"),
        ({"text": "Q", "label": 0, "prediction": 1}, "Q", "0"),
        ({"Ticket Text": "Q", "Category": "A"}, "Q", "A"),
        ({"klacht": "A long complaint", "team": "A"}, "A long complaint", "A"),
        (
            {"q": "Q", "choices": {"text": ["x", "y"], "label": ["1", "2"]}, "answerKey": 2},
            "Q",
            "B",
        ),
        ({"input": "Q", "ideal": ["A", 2]}, "Q", ["A", "2"]),
        ({"instruction": "Do", "input": "this", "output": "A"}, "Do\n\nthis", "A"),
        ({"instruction": "Do", "input": "", "output": "A"}, "Do", "A"),
        ({"messages": [*CHAT, {"role": "assistant", "content": "A"}]}, CHAT, "A"),
        ({"context": "C", "question": "Q", "answer": "A"}, {"context": "C", "question": "Q"}, "A"),
        ({"id": 1, "context": "C", "answer": "A", "answers": ["A", "B"]}, "C", ["A", "B"]),
        (
            {"premise": "P", "hypothesis": "H", "label": "A"},
            {"premise": "P", "hypothesis": "H"},
            "A",
        ),
        ({"prompt": "Say {{x}}", "variables": {"x": "{{y}}"}, "expected": "A"}, "Say {{y}}", "A"),
        ({"question": "Q", "choices": ["x", "y"], "answer": "y", "correct_letter": "B"}, "Q", "B"),
    ],
)
def test_rows_load_without_a_map(rows_file, row, expected_input, reference):
    (sample,) = bench.load_samples(rows_file([row]))

    assert (sample.input, sample.expected_output) == (expected_input, reference)


def test_a_fine_tuning_rows_tool_call_is_its_reference(rows_file):
    call = {"type": "function", "function": {"name": "f", "arguments": '{"a": 1}'}}
    row = {"messages": [*CHAT, {"role": "assistant", "tool_calls": [call]}]}

    (sample,) = bench.load_samples(rows_file([row]))

    assert sample.expected_output == [{"name": "f", "parameters": {"a": 1}}]


@pytest.mark.parametrize(
    ("row", "flags"),
    [
        (
            {"input": "Q", "answer": "A", "label": "B"},
            ["expected_output=answer", "expected_output=label"],
        ),
        (
            {"prompt": "P", "question": "Q", "answer": "A"},
            ["input=prompt", "input=prompt,question"],
        ),
        ({"input": "Q", "zone": "A", "date": "today"}, ["expected_output=zone"]),
        ({"input": "Q", "category": "A"}, ["expected_output=category"]),
        ({"input": "Q", "output": "A"}, ["expected_output=output"]),
        ({"input": "Q", "model_answer": "A"}, ["expected_output=model_answer"]),
        ({"input": "Q", "GPT-4 response": "A"}, ["'expected_output=GPT-4 response'"]),
    ],
)
def test_doubt_stops_the_run_with_the_map_to_use(run, server, rows_file, row, flags):
    outcome = run(rows_file([row]))

    assert (outcome.exit_code, server.count) == (2, 0)
    assert all(f"--map {flag}" in outcome.stderr for flag in flags)


def test_a_map_takes_dotted_paths_and_several_columns_and_overrides_reserved_names(rows_file):
    row = {"title": "T", "data": {"body": "B", "tags": ["A"]}, "category": "C", "id": [1]}
    fields = {"input": "title,data.body", "expected_output": "category", "id": "data.tags[0]"}

    (sample,) = bench.load_samples(rows_file([row]), field_map=fields)

    assert sample.input == {"title": "T", "data.body": "B"}
    assert (sample.expected_output, sample.category, sample.id) == ("C", None, "A")


def test_a_mapped_column_that_is_missing_is_named_with_the_nearest(run, rows_file):
    outcome = run(rows_file([{"input": "Q", "answer": "A"}]), "--map", "expected_output=anwser")

    assert "Did you mean 'answer'?" in outcome.stderr


def test_only_the_exact_names_are_reserved(rows_file):
    rows = [{"ID": 1, "Group": "g", "input": text, "answer": "A"} for text in "ab"]

    samples = list(bench.load_samples(rows_file(rows)))

    assert [(s.group, s.extra) for s in samples] == [(None, {"ID": 1, "Group": "g"})] * 2


def test_made_ids_survive_moved_rows_and_corrected_labels(rows_file):
    def ids(*rows):
        file = rows_file([{"input": q, "expected_output": a, "output": a} for q, a in rows])
        return [sample.id for sample in bench.load_samples(file)]

    first, again, other = ids("a1", "a2", "b3")

    assert len({first, again, other}) == 3
    assert ids("b9", "a8", "a7") == [other, first, again]


def test_a_template_reads_any_column_once(run, server, rows_file):
    row = {"Product Name": "{{answer}}", "meta": {"size": 3}, "question": "Why?", "answer": "A"}
    template = r'{{ Product Name }}/{{meta.size}}/{{question}} {"json": {"a": 1}} \{{question}}'

    run(rows_file([row]), "--prompt-template", template)

    sent = server.requests[0]["messages"][-1]["content"]
    assert sent == '{{answer}}/3/Why? {"json": {"a": 1}} {{question}}'


@pytest.mark.parametrize(
    ("serializer", "prompt"),
    [
        ("auto", "name: Zoë\nage: 7"),
        ("key_value", "name: Zoë\nage: 7"),
        ("text", "Zoë\n\n7"),
        ("json", '{\n  "name": "Zoë",\n  "age": 7\n}'),
        ("{{name}} is {{age}}", "Zoë is 7"),
    ],
)
def test_input_serializers(rows_file, serializer, prompt):
    file = rows_file([{"input": {"name": "Zoë", "age": 7}, "expected_output": "A"}])

    assert bench.inspect(file, input_serializer=serializer).messages[-1]["content"] == prompt


def test_options_are_shown_once_whether_in_a_list_or_in_columns(rows_file):
    rows = [
        {"question": "Pick.", "choices": ["red", "blue"], "answer": "B"},
        {"question": "Pick.\n\nA. red\nB. blue", "choices": ["red", "blue"], "answer": "B"},
        {"question": "Pick.", "option_a": "red", "option_b": "blue", "answer": "B"},
        {"question": "Pick.", "Option 1": "red", "Option 2": "blue", "answer": "blue"},
        {"question": "Pick.", "choice0": "red", "choice1": "blue", "answer": "B"},
        {"question": "Pick.", "optiona": "red", "optionb": "blue", "answer": "B"},
    ]

    for row in rows:
        found = bench.inspect(rows_file([row]))
        assert found.messages[-1]["content"] == "Pick.\n\nA. red\nB. blue"
        assert found.task_types == ["multiple_choice"]


def test_a_name_that_is_also_a_path_is_refused(tmp_path, monkeypatch, sums):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mmlu").mkdir()
    sums(1, "mmlu/mine.jsonl")

    assert "./mmlu" in cli("validate", "mmlu").stderr
    assert cli("validate", "./mmlu").exit_code == 0
    assert "Did you mean 'gsm8k'" in cli("validate", "gsm8").stderr


def test_a_context_that_the_model_will_not_see_is_warned_of(run, rows_file):
    file = rows_file([{"input": "Q", "Context": "C", "expected_output": "A"}])

    assert "not shown the column 'Context'" in run(file).stderr
    assert "not shown" not in run(file, "--map", "input=Context,input").stderr


@pytest.mark.parametrize("column", ["retrieved_contexts", "documents", "options"])
def test_other_parts_of_a_prompt_that_are_not_sent_are_warned_of(run, rows_file, column):
    file = rows_file([{"input": "Q", column: "C", "expected_output": "A"}])

    assert f"not shown the column {column!r}" in run(file).stderr


def test_squads_answers_are_their_texts(rows_file):
    answers = [
        {"text": ["Oslo", "in Oslo"], "answer_start": [3, 0]},
        [{"text": "Oslo", "answer_start": 3}],
        {"text": [], "answer_start": []},
    ]
    rows = [{"context": "In Oslo.", "question": "Where?", "answers": each} for each in answers]

    samples = bench.load_samples(rows_file(rows))

    assert [sample.references for sample in samples] == [("Oslo", "in Oslo"), ("Oslo",), ()]
