import pytest

import bench
from bench.plugin import Sample
from bench.testing import score

INVOICE = {"payee": "Ode & Co", "total": 21, "paid": False, "lines": ["nails", "glue"]}
TEXT = '{"total": 21.0, "lines": ["nails", "glue"], "paid": false, "payee": "Ode & Co"}'


def verdict(reference, reply, **options):
    sample = Sample(input="Extract it.", expected_output=reference)
    return score("json_match", sample, reply, options=options)


@pytest.mark.parametrize("reference", [INVOICE, TEXT])
@pytest.mark.parametrize(
    ("reply", "bare"),
    [
        (f"{TEXT}\n", True),
        (f'Here it is:\n```json\n{TEXT}\n```\nI left out {{"tax": 0}}.', False),
        (f'In the form {{"payee": "..."}}, that is {TEXT}.', False),
        (repr(INVOICE), False),
    ],
)
def test_equal_json_is_right_however_it_is_wrapped(reference, reply, bare):
    found = verdict(reference, reply)

    assert (found.value, found.extracted) == (True, INVOICE)
    assert found.metrics == {"field_accuracy": 1, "valid_json": bare}


@pytest.mark.parametrize(
    ("old", "new", "reason", "share"),
    [
        ("21.0", '"21"', 'reply.total is "21", not 21', 3 / 4),
        ("false", "0", "reply.paid is 0, not false", 3 / 4),
        ('"paid": false, ', "", "reply.paid is missing", 3 / 4),
        ("{", '{"tax": 0, ', "reply.tax is not expected", 4 / 5),
        ('"nails", "glue"', '"glue", "nails"', 'reply.lines[0] is "glue", not "nails"', 3 / 4),
    ],
)
def test_a_difference_is_named_and_costs_its_field(old, new, reason, share):
    found = verdict(INVOICE, TEXT.replace(old, new))

    assert (found.value, found.reason, found.metrics["field_accuracy"]) == (False, reason, share)


@pytest.mark.parametrize(
    "reply", ["", "I cannot read it.", TEXT[:-9], "NaN", f"[{TEXT}", f'{TEXT} No: {{"total": 3,']
)
def test_a_reply_without_json_has_no_answer(reply):
    found = verdict(INVOICE, reply)

    assert (found.value, found.no_answer) == (False, True)
    assert found.metrics == {"field_accuracy": 0, "valid_json": 0}


@pytest.mark.parametrize("reply", [f"[{TEXT}]", f'Here: [{{"total": 1}}, {TEXT}]'])
def test_an_array_is_not_the_object_inside_it(reply):
    assert verdict(INVOICE, reply).value is False


@pytest.mark.parametrize(
    ("reply", "any_order", "right", "share"),
    [
        ('They are [{"n": 1}, {"n": 2}].', False, True, 1),
        ('See [1]: [{"n": 1}, {"n": 2}], as in [2]', False, True, 1),
        ('[{"n": 2}, {"n": 1}]', False, False, 0),
        ('[{"n": 2}, {"n": 1}]', True, True, 1),
        ('[{"n": 1}, {"n": 1}]', True, False, 0.5),
        ('{"n": 1}', True, False, 0),
    ],
)
def test_a_list_is_one_array(reply, any_order, right, share):
    found = verdict([{"n": 1}, {"n": 2}], reply, any_order=any_order)

    assert (found.value, found.metrics["field_accuracy"]) == (right, share)


def rows_of(*references):
    return [{"input": f"Text {n}", "expected_output": each} for n, each in enumerate(references)]


def test_it_is_inferred_and_its_prompt_has_shared_keys_but_no_data():
    rows = rows_of({"city": "Oslo", "year": 1}, {"city": "Lima", "year": 2, "Zubiri": True})

    found = bench.inspect(rows)
    prompt = found.messages[0]["content"]

    assert list(found.task_types) == ["json_match"]
    assert prompt == 'Reply with only a JSON object, with the keys "city", "year".'


@pytest.mark.parametrize("reference", ["{1, 2}", "[0, 1]", "{x} and {y}"])
def test_sets_and_intervals_are_not_taken_for_data(reference):
    assert "json_match" not in bench.inspect(rows_of(reference, reference)).task_types


def test_a_reference_that_is_not_data_is_refused():
    with pytest.raises(bench.BenchError, match="not a JSON object or array"):
        bench.score(
            [{"input": "?", "expected_output": "Oslo", "output": ""}], task_type="json_match"
        )
