"""`init` and `remap`: what is generated, and what survives."""

import codecs
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

SCORER = """
import attrs
from bench import hookimpl
from bench.plugin import Score, Scorer

@attrs.frozen
class Shouting(Scorer):
    def default_prompt(self, sample):
        return "SHOUT: it's # loud"

    def score(self, attempt):
        return Score(attempt.text.isupper())

@hookimpl
def bench_scorers():
    return {"shouting": Shouting}
"""


def test_files_that_differ_get_settings_of_their_own(folder):
    folder.add("tickets", "moods", "reports", "actions", "facts")
    shown = folder.ok("init").stdout
    assert "input from prompt" in shown
    assert "user: Count table 0" in shown
    data = folder.data()
    assert data["field_map"] == {"input": "input", "expected_output": "expected_output"}
    assert data["input_serializer"] == "auto"
    assert {name: own.get("task_type") for name, own in data["per_file"].items()} == {
        "tickets.jsonl": None,
        "reports.jsonl": "sql",
        "actions.jsonl": "tool_calling",
        "facts.jsonl": "qa",
    }
    assert set(folder.scores().values()) == {1}
    for text, name in (("Review", "moods"), ("Ticket", "tickets"), ("Track", "actions")):
        written = data["per_file"].get(f"{name}.jsonl", data)["system_prompt"]
        assert folder.prompt_sent_with(text) == written.strip()
    assert "very_glad" not in folder.prompt_sent_with("Ticket")


@pytest.mark.parametrize("task_type", ["auto", "classify", "qa"])
@pytest.mark.parametrize("command", ["init", "remap"])
def test_with_nothing_to_change_the_file_is_not_written(folder, rows, task_type, command):
    folder.set_task_type(task_type)
    folder.add("tickets", "moods", "reports", "actions", "facts")
    folder.ok("init")
    folder.edit_prompt()
    folder.edit("input_serializer: auto", "input_serializer:   json   # mine")
    folder.write("tickets.jsonl", [*rows["tickets"], {**rows["tickets"][0], "input": "Ticket 9"}])
    before = folder.config.read_bytes(), folder.config.stat().st_ino
    assert "up to date" in folder.ok(command).stdout
    assert (folder.config.read_bytes(), folder.config.stat().st_ino) == before
    assert "remap" not in folder.evaluate().stderr


def test_a_new_task_type_replaces_the_generated_prompt_but_not_other_files_types(folder):
    folder.add("tickets", "reports", "facts")
    folder.ok("init")
    before = folder.data()
    for task_type in ("qa", "summarization"):
        folder.set_task_type(task_type)
        folder.ok("remap")
        assert "double_charge" not in folder.data()["system_prompt"]
        assert folder.data()["per_file"] == before["per_file"]
    assert folder.data()["system_prompt"].startswith("Summarise")
    folder.set_task_type("classify")
    folder.ok("remap")
    assert folder.data() == before


def test_an_edited_prompt_is_kept_until_the_flag_that_is_shown_takes_the_default(folder):
    folder.add("tickets", "facts")
    folder.ok("init")
    folder.edit_prompt()
    folder.set_task_type("qa")
    told = folder.ok("remap").stdout
    assert "Answer the question" in told
    folder.evaluate()
    assert "Acme" in folder.prompt_sent_with("Ticket")
    assert "Acme" not in folder.prompt_sent_with("river")
    assert "Acme" in folder.ok(*re.search("To take it: bench (.*)", told)[1].split()).stdout
    assert folder.data()["system_prompt"].startswith("Answer the question")


def test_a_files_own_edited_prompt_is_kept_and_can_be_reset(folder):
    folder.add("tickets", "reports")
    folder.ok("init")
    folder.edit("Answer with one SQL", "Tables: t0. Answer with one SQL")
    folder.edit("    task_type: sql", "    task_type: qa")
    told = folder.ok("remap").stdout
    assert "from sql to qa" in told
    assert "Tables: t0" in folder.config.read_text()
    folder.ok(*re.search("To take it: bench (.*)", told)[1].split())
    own = folder.data()["per_file"]["reports.jsonl"]
    assert (own["task_type"], own["system_prompt"][:19]) == ("qa", "Answer the question")


def test_a_new_label_updates_a_generated_prompt_and_is_shown_beside_an_edited_one(folder, rows):
    folder.add("tickets")
    folder.ok("init")
    more = [*rows["tickets"], {"input": "Ticket 7", "expected_output": "lost_password"}]
    folder.write("tickets.jsonl", more)
    folder.ok("remap")
    assert "lost_password" in folder.data()["system_prompt"]
    folder.edit_prompt()
    folder.write("tickets.jsonl", [*more, {"input": "Ticket 8", "expected_output": "bad_fit"}])
    assert "bad_fit" in folder.evaluate().stderr
    assert "bad_fit" in folder.ok("remap").stdout
    assert "bad_fit" not in folder.data()["system_prompt"]


def test_rows_own_task_type_keeps_its_prompt_when_the_models_changes(folder, rows):
    folder.write("tickets.jsonl", [{**row, "task_type": "classify"} for row in rows["tickets"]])
    folder.ok("init")
    folder.set_task_type("qa")
    folder.ok("remap")
    assert folder.data()["system_prompt"].startswith("Answer the question")
    folder.edit_prompt()
    assert "reaches no file" in folder.evaluate().stderr
    assert "double_charge" in folder.prompt_sent_with("Ticket")


def test_deleting_a_files_own_values_makes_it_follow_the_top_level(folder):
    folder.set_task_type("qa")
    folder.add("tickets", "facts")
    folder.ok("init")
    folder.edit_prompt()
    folder.config.write_text(re.sub(r"per_file:\n(  .*\n)+", "", folder.config.read_text()))
    folder.ok("remap")
    assert "per_file" not in folder.data()
    folder.evaluate()
    assert folder.prompt_sent_with("Ticket") == folder.data()["system_prompt"]


def test_renamed_columns_are_mapped_again_and_an_added_field_stays(folder):
    folder.write("a.jsonl", [{"question": "Why?", "answer": "So", "topic": "t"}])
    folder.ok("init")
    folder.edit("field_map:\n", "field_map:\n  category: topic\n")
    folder.write("a.jsonl", [{"question": "Why?", "gold": "So", "topic": "t"}])
    folder.ok("remap")
    mapped = [("category", "topic"), ("input", "question"), ("expected_output", "gold")]
    assert list(folder.data()["field_map"].items()) == mapped


def test_only_force_replaces_a_mapping_that_fits(folder):
    folder.write("a.jsonl", [{"question": "Why?", "answer": "So", "notes": "Because"}])
    folder.ok("init")
    folder.edit("expected_output: answer", "expected_output: notes  # fuller")
    folder.edit_prompt()
    folder.ok("init")
    assert folder.data()["field_map"]["expected_output"] == "notes"
    assert "you had notes" in folder.ok("init", "--force").stdout
    assert "expected_output: answer  # fuller\n" in folder.config.read_text()
    assert "Acme" in folder.data()["system_prompt"]


@pytest.mark.parametrize("command", ["init", "remap"])
def test_the_map_flag_that_an_error_offers_settles_a_file_for_good(folder, command):
    folder.add("tickets")
    folder.write("b.jsonl", [{"prompt": "Why?", "question": "How?", "answer": "So"}])
    assert "--map input=question" in folder.refused(command)
    folder.ok(command, "--map", "input=question")
    assert "up to date" in folder.ok("remap").stdout
    assert set(folder.scores()) == {"b", "tickets"}
    assert folder.prompt_sent_with("How?")
    assert "fits no file" in folder.refused(command, "--map", "input=nothing")


def test_a_removed_file_takes_its_generated_values_and_leaves_comments_and_edits(folder):
    folder.add("tickets", "reports", "actions")
    folder.ok("init")
    folder.edit("    task_type: sql\n", "    # Slow.\n    task_type: sql # Sure.\n")
    folder.edit("  actions.jsonl:\n", "  actions.jsonl:\n    max_tokens: 9\n")
    for name in ("reports", "actions"):
        (folder.root / f"benchmarks/{name}.jsonl").unlink()
    assert "no file 'actions.jsonl'" in folder.ok("remap").stderr
    assert folder.data()["per_file"] == {"actions.jsonl": {"max_tokens": 9}}
    assert re.findall(r"# (Slow|Sure)\.", folder.config.read_text()) == ["Slow", "Sure"]


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"),
     (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")],
)  # fmt: skip
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_changed_lines_differ_however_the_file_was_saved(folder, mark, encoding, newline):
    folder.add("tickets", "reports")
    folder.ok("init")
    text = re.sub(r"(?m)^ +", lambda found: found[0] * 2, folder.config.read_text())
    text = "x-owner:   'Zoë'\nx-teams: [a,  b]\n" + text.replace(": |\n", ": |  # café\n", 1)
    folder.config.write_bytes(mark + text.replace("\n", newline).encode(encoding))
    folder.set_task_type("qa")
    folder.ok("remap")
    content = folder.config.read_bytes()
    assert content.startswith(mark)
    pairs = zip(text.split("\n"), content[len(mark) :].decode(encoding).split(newline), strict=True)
    changed = [new.split()[0] for old, new in pairs if old != new]
    assert changed == ["Answer", "shared:", "tickets.jsonl:"]


def test_comments_survive_wherever_they_stand(folder):
    folder.add("tickets", "reports", "actions")
    folder.ok("init")
    lines = folder.config.read_text().splitlines()
    keys = [at for at, line in enumerate(lines) if re.match(r" *[\w.]+:( |$)", line)]
    keys = [at for at in keys if not lines[at].startswith("      Reply")]
    (folder.root / "benchmarks/reports.jsonl").unlink()
    folder.add("facts")
    folder.set_task_type("completion")

    @settings(max_examples=12)
    @given(st.sets(st.tuples(st.sampled_from(keys), st.booleans()), min_size=4))
    def survive(places):
        commented = list(lines)
        for at, above in sorted(places):
            note = f"# note {at} {above}."
            commented[at] = f"{note}\n{commented[at]}" if above else f"{commented[at]} {note}"
        folder.config.write_text("\n".join(commented))
        folder.ok("remap")
        notes = re.findall(r"# note (\d+) (\w+)", folder.config.read_text())
        assert sorted(notes) == sorted((str(at), str(above)) for at, above in places)
        assert "note" not in str(folder.data())
        assert folder.data()["system_prompt"].startswith("Complete")

    survive()


def test_awkward_names_are_written_so_that_they_read_back(folder):
    folder.add("tickets")
    folder.write("a: #1 ü.jsonl", [{"Frage: #a": "Why is it so? Tell me.", "2024": "yes: no"}])
    folder.ok("init")
    assert folder.data()["per_file"]["a: #1 ü.jsonl"]["field_map"]["expected_output"] == "2024"
    assert "up to date" in folder.ok("remap").stdout


def test_a_plugins_task_type_brings_its_default_prompt(folder):
    (folder.root / "loud.py").write_text(SCORER)
    folder.add("facts")
    folder.set_task_type("shouting")
    folder.ok("init", "--plugin", "loud.py")
    assert folder.data()["system_prompt"] == "SHOUT: it's # loud\n"
    assert folder.scores("--plugin", "loud.py") == {"facts": 0}


def test_a_prompt_in_the_models_config_is_not_hidden_by_a_generated_one(folder):
    folder.add("tickets", "actions")
    folder.ok("init")
    folder.append("system_prompt: Be kind.\n", folder.model_config)
    folder.ok("remap")
    folder.evaluate()
    assert folder.prompt_sent_with("Ticket") == "Be kind."
    assert "track(order)" in folder.prompt_sent_with("Track")
    assert "config.yaml:" in folder.refused("remap", "--reset-prompt")


@pytest.mark.parametrize("others", [(), ("reports",)])
@pytest.mark.parametrize("task_type", ["classify", "qa", "summarization"])
@pytest.mark.parametrize("earlier", [None, "auto", "tool_calling"])
def test_a_prompt_for_text_never_reaches_tool_calls(folder, others, task_type, earlier):
    folder.add("actions", *others)
    if earlier:
        folder.set_task_type(earlier)
        folder.ok("init")
    folder.set_task_type(task_type)
    folder.ok("remap")
    own = folder.data()["per_file"]["actions.jsonl"]
    assert (own["task_type"], "track(order)" in own["system_prompt"]) == ("tool_calling", True)
    assert "up to date" in folder.ok("remap").stdout


def test_naming_a_task_type_after_auto_gives_it_to_the_file_that_looks_like_it(folder):
    folder.set_task_type("auto")
    folder.add("reports", "tickets")
    folder.ok("init")
    assert "SQL" in folder.data()["system_prompt"]
    folder.set_task_type("classify")
    folder.ok("remap")
    data = folder.data()
    assert "double_charge" in data["system_prompt"]
    assert {name: own["task_type"] for name, own in data["per_file"].items()} == {
        "reports.jsonl": "sql"
    }


@pytest.mark.parametrize(
    "empty", ["per_file:\n", "per_file: {}\n", "per_file:\n  tickets.jsonl:\n"]
)
def test_an_empty_entry_is_no_reason_to_write_and_can_be_filled(folder, empty):
    folder.add("tickets")
    folder.ok("init")
    folder.append(empty)
    assert "up to date" in folder.ok("remap").stdout
    folder.add("reports")
    folder.ok("remap")
    assert folder.data()["per_file"]["reports.jsonl"]["task_type"] == "sql"


def test_files_keep_their_own_task_types_when_one_is_first_named(folder):
    folder.set_task_type("auto")
    folder.add("moods", "reports")
    folder.ok("init")
    before = folder.data()["per_file"]
    folder.set_task_type("qa")
    folder.ok("remap")
    assert folder.data()["per_file"] == before
    assert folder.data()["system_prompt"].startswith("Answer the question")
