from hypothesis import given
from hypothesis import strategies as st

AWKWARD = [
    *["007", "1.10", "no", "NA", "null", "Null", "~", "true", "2024-01-05", "1e3", "-5", "+1"],
    *["0x1F", ".inf", "12:30", "<<", "=", "NaN"],
    *["=1+1", "@sum", "- item", "\t=x", "'=x", "''=x", "'==' or 'is'?", "=A1&' x'", "'", '\'"a"'],
    *['{"a": 1}', '["a"]', "'[]", "[]", "[1, 2]", '{"a": 1, "a": 2}', "{{name}}", ' {"a": 1} '],
    *["a,b;c\td|e", '"', '"a" b', "a\nb", "a\r\nb", "a\r", "a\n\n", "\na", "a\n b\n", " ", " a "],
    *["_x000D_", "_x005F_x0041_", "<r>a</r>", "\0", "\x1f", "\x85", "\u2028", "\ufeffa", "\uffff"],
    *["sep=;", "# a", "a: b", "a #b", "--- a", "a\n---\nb", "input", "é", "富士山", "🙂", "a\n\tb"],
]

texts = st.one_of(
    st.sampled_from(AWKWARD),
    st.lists(st.sampled_from(AWKWARD), min_size=2, max_size=3).map("".join),
    st.text(st.characters(codec="utf-8"), min_size=1, max_size=12),
)
numbers = st.integers() | st.floats(allow_nan=False, allow_infinity=False)
data = st.recursive(
    texts | numbers | st.booleans() | st.none() | st.just(""),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
objects = st.dictionaries(texts, data, max_size=3)
values = texts | objects | st.lists(texts | objects, max_size=3)
rows = st.fixed_dictionaries(
    {"input": texts},
    optional={"expected_output": values, "choices": st.lists(texts, max_size=3), "Other": values},
)


@given(rows=st.lists(rows, min_size=1, max_size=4))
def test_rows_read_back_as_they_were_written(each_format, write, read, rows):
    assert read(each_format[0], write(*each_format, rows)) == rows


def test_awkward_text_survives_as_a_value_as_an_item_and_as_a_column_name(each_format, write, read):
    rows = [{"input": text, "expected_output": [text], "notes": {text: text}} for text in AWKWARD]
    assert read(each_format[0], write(*each_format, rows)) == rows
    wide = [{"id": "a", "expected_output": "b", **dict.fromkeys(AWKWARD, "c")}]
    assert read(each_format[0], write(*each_format, wide)) == wide


def test_a_lone_column_survives(each_format, write, read):
    rows = [{"input": text} for text in AWKWARD]
    assert read(each_format[0], write(*each_format, rows)) == rows


def test_a_row_that_repeats_the_column_names_is_kept(each_format, write, read):
    rows = [{"input": "input", "expected_output": "expected_output"}]
    assert read(each_format[0], write(*each_format, rows)) == rows


def test_no_rows_make_a_file_with_no_rows(each_format, write, read):
    assert read(each_format[0], write(*each_format, [])) == []


def test_half_an_emoji_or_a_nan_does_not_stop_the_writing(each_format, write, read):
    rows = [{"input": "cut \ud83d", "details": {"score": float("nan")}}]
    (row,) = read(each_format[0], write(*each_format, rows))
    assert row == {"input": "cut \ufffd", "details": {"score": None}}
