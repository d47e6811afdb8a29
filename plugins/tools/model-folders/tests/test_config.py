"""Bad configs, and `--config`."""

import pytest

import bench
from bench.testing import FakeServer


@pytest.mark.parametrize("command", ["init", "remap", "evaluate"])
@pytest.mark.parametrize(
    ("text", "below", "said"),
    [
        ("task_type: clasify\n", 0, "Did you mean 'classify'?"),
        ("per_file:\n  tickets.jsonl:\n    task_type: sq\n", 2, "Did you mean 'sql'?"),
        ("field_map:\n  input: input\n  expected_output: expectd_output\n", 2, "'expected_output'"),
        ("per_file:\n  tickets.jsonl:\n    field_map:\n      input: text\n", 3, "no such column"),
        ("field_map:\n  inptu: input\n", 1, "Did you mean 'input'?"),
        ("field_map: [input]\n", 0, "expected an object"),
        ("concurrency: many\n", 0, "expected a whole number"),
        ("temperature: -1\n", 0, "0 or more"),
        ("system_prompt: [a, b]\n", 0, "expected text"),
        ("input_serializer: jsno\n", 0, "Did you mean 'json'?"),
        ("input_serializer: {{input}}\n", 0, "Quote"),
        ("input_serializer: '{{inpt}}'\n", 0, "Did you mean 'input'?"),
        ("seed: 1\nformat: jsnl\n", 1, "Did you mean 'jsonl'?"),
        ("scorer_options: {any_of: perhaps}\n", 0, "true or false"),
        ("name: 2024\n", 0, "quotes"),
        ("prompt_template: Hello\n", 0, "no variable"),
        ("per_file: [tickets.jsonl]\n", 0, "keys and values"),
        ("per_file:\n  tickets.jsonl:\n    concurrency: 2\n", 2, "top level"),
        ("system_prompt: a: b\n", 0, "not valid YAML"),
        ("seed: 1\nseed: 2\n", 1, "seed"),
        ("- seed\n", 0, "keys and values"),
        ("seed: !!python/name:os.getcwd\n", 0, "not supported"),
        ("unsafe_code: true\n", 0, "pass --unsafe-code"),
        ("resume: last\n", 0, "pass --resume"),
        ("system_prompt_file: gone.txt\n", 0, "no file"),
        ("system_prompt_file: ../../outside.txt\n", 0, "outside the model folder"),
    ],
)
def test_a_bad_config_gives_file_line_and_remedy(folder, command, text, below, said):
    folder.add("tickets")
    folder.append("# Mine.\n" + text)
    error = folder.refused(command)
    assert f"benchmarks/config.yaml:{2 + below}: " in error
    assert said in error


def test_the_faults_of_both_files_are_reported_together(folder):
    folder.add("tickets")
    places = [folder.append("timeout: soon\n", folder.model_config), folder.append("seed: x\n")]
    error = folder.refused("evaluate")
    assert all(f"{place}: " in error for place in places)


def test_a_field_mapped_to_its_own_name_must_be_there_too(folder):
    folder.add("reports")
    where = folder.append("field_map: {input: input, expected_output: sql}\n")
    assert f"{where}: input is mapped to 'input'" in folder.refused("evaluate")
    folder.ok("init", "--force")
    assert folder.data()["field_map"] == {"input": "prompt", "expected_output": "sql"}


def test_an_unknown_key_is_kept_with_a_warning_of_the_likely_one(folder):
    folder.add("tickets")
    where = folder.append("sytem_prompt: Hello\nx-owner: me\n")
    (warning,) = folder.ok("remap").stderr.splitlines()
    assert f"{where}: 'sytem_prompt'" in warning
    assert "Did you mean 'system_prompt'?" in warning
    assert folder.config.read_text().startswith("sytem_prompt: Hello\nx-owner: me\n")


@pytest.mark.parametrize(
    "text",
    [
        "api_key_env: sk-Zq81",
        "api_key_env: hf_Zq81abcdefghijklmnopQRS",
        "api_key_env: {key: Zq81}",
        "judge_api_key_env: [GOOD, sk-Zq81]",
        "api_key: Zq81",
        "backend_options: {api-key-env: sk-Zq81}",
    ],
)
def test_a_pasted_key_is_refused_without_being_shown(folder, text):
    folder.add("tickets")
    where = folder.append(text)
    error = folder.refused("evaluate")
    assert (where in error, "Zq81" in error) == (True, False)


def test_the_key_comes_from_the_variable_that_is_named(folder, monkeypatch):
    folder.add("tickets")
    folder.edit("api_key_env:", "api_key_env: DESK_KEY_2", folder.model_config)
    monkeypatch.setenv("DESK_KEY_2", "opensesame")
    with FakeServer(api_key="opensesame") as guarded:
        folder.evaluate("--base-url", guarded.url)
        assert guarded.count == 6


def test_a_written_map_and_prompt_reach_only_the_files_with_those_columns(folder):
    folder.set_task_type("qa")
    folder.add("reports", "facts")
    folder.append("field_map: {input: prompt, expected_output: sql}\nsystem_prompt: Only SQL.\n")
    for _ in range(2):
        assert folder.scores() == {"facts": 1, "reports": 1}
        assert folder.prompt_sent_with("Count") == "Only SQL."
        assert folder.prompt_sent_with("river") != "Only SQL."
        folder.ok("remap")


def test_a_prompt_file_takes_the_place_of_the_generated_prompt(folder):
    folder.add("tickets")
    folder.ok("init")
    (folder.root / "prompt.txt").write_bytes("Sé breve.\r\n".encode("utf-8-sig"))
    folder.append("system_prompt_file: ../prompt.txt\n")
    folder.ok("remap")
    folder.evaluate()
    assert folder.prompt_sent_with("Ticket") == "Sé breve."
    assert "system_prompt" not in folder.data()


def test_run_reads_any_setting_with_paths_relative_to_the_file_and_flags_win(folder):
    folder.add("reports")
    folder.evaluate("--task-type", "sql")
    folder.ok("export", "last", "ci/base.json")
    (folder.root / "ci/run.yml").write_text(
        f"model: openai:x\nbase_url: {folder.server.url}\nstore: runs\nbaseline: base.json\n"
        "task_type: sql\nmax_tokens: 7\ntop_p: 0.5\nsystem_prompt: Only SQL.\n"
        "field_map:\n  input: prompt\n  expected_output: sql\n"
    )
    source = "benchmarks/reports.jsonl"
    ran = folder.ok("run", source, "--config", "ci/run.yml", "--max-tokens", 9, "--output", "json")
    sent = folder.server.requests[-1]
    assert (sent["max_tokens"], sent["top_p"]) == (9, 0.5)
    assert sent["messages"][0]["content"] == "Only SQL."
    assert (folder.root / "ci/runs").is_dir()
    assert ran.json["comparison"]["benchmarks"][0]["paired"] == 3


@pytest.mark.filterwarnings("ignore:.*Aim for 50")
@pytest.mark.parametrize("edited", [False, True])
def test_run_sends_what_evaluate_does_and_keeps_generated_values_from_other_files(folder, edited):
    folder.add("tickets", "reports", "actions")
    folder.ok("init")
    if edited:
        folder.edit_prompt()
    folder.evaluate()
    expected = sorted(str(request["messages"]) for request in folder.server.requests)
    folder.server.requests.clear()
    settings = {"config": folder.config, "model": "openai:x", "base_url": folder.server.url}
    bench.run("benchmarks", **settings)
    assert sorted(str(request["messages"]) for request in folder.server.requests) == expected
    folder.add("moods")
    bench.run("benchmarks/moods.jsonl", **settings)
    assert ("double_charge" in folder.prompt_sent_with("Review")) == edited
