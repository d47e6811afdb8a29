import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench_plugin_suite import Case, Config, Suite, load_suite, parse_suite, save_suite

HEAD = """\
# Checked each release.
version: '1.0'   # bump me
name: checks
owner: the docs team
defaults: {temperature: 0.50}

test_cases:
"""
FIRST = """\
    # Agents' numbers.
    -   id: 007
        expected: "Bond"  # surname only
        prompt: >
            Who is
            {{who}}?
        variables:
            who: 007
"""
SECOND = """\

    # Colours.
    -   category: art
        id: sky
        prompt: What colour is the sky?  # by day
        references: ['blue', "azure"]
        expected:
"""
TEXT = HEAD + FIRST + SECOND + "# The end.\n"

ANCHORED = """\
name: shared
defaults: &calm
  temperature: 0.1
test_cases:
- &base
  id: a  # the model case
  prompt: &ask Why?
  config: *calm
  references:
  - one  # first
  - two
- <<: *base
  id: b
- {id: c, prompt: *ask}
"""


@pytest.fixture(scope="module")
def resave(tmp_path_factory):
    path = tmp_path_factory.mktemp("suites") / "s.yaml"

    def saved(text, change):
        path.write_bytes(text.encode())
        suite = load_suite(path)
        change(suite)
        save_suite(suite, path)
        assert load_suite(path) == suite
        return path.read_bytes().decode()

    return saved


@pytest.mark.parametrize("text", [TEXT, ANCHORED, TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_an_unchanged_suite_is_saved_byte_for_byte(resave, text):
    assert resave(text, lambda suite: None) == text


@pytest.mark.parametrize(
    ("at", "field", "value", "before", "after"),
    [
        (None, "version", "1.1", "'1.0'", "'1.1'"),
        (None, "defaults", Config(temperature=1), "0.50", "1"),
        (0, "expected", "James", '"Bond"', '"James"'),
        (0, "expected", None, '        expected: "Bond"  # surname only\n', ""),
        (0, "category", "film", "who: 007\n", "who: 007\n        category: film\n"),
        (1, "category", None, "category: art\n        ", ""),
        (1, "id", "heavens", "id: sky", "id: heavens"),
        (1, "expected", "no", "expected:\n", 'expected: "no"\n'),
        (1, "references", ["teal", "azure"], "'blue'", "'teal'"),
        (1, "references", ["blue", "azure", "teal"], '"azure"]', '"azure", "teal"]'),
        (
            1,
            "prompt",
            "Look up.\nWell?",
            "What colour is the sky?  # by day\n",
            "|-  # by day\n          Look up.\n          Well?\n",
        ),
    ],
)
def test_an_edit_changes_nothing_but_its_own_text(resave, at, field, value, before, after):
    def change(suite):
        setattr(suite if at is None else suite.test_cases[at], field, value)

    assert resave(TEXT, change) == TEXT.replace(before, after)


def test_comments_move_and_go_with_their_cases(resave):
    assert resave(TEXT, lambda s: s.test_cases.pop(0)) == TEXT.replace(FIRST, "")
    assert resave(TEXT, lambda s: s.test_cases.reverse()) == HEAD + SECOND + FIRST + "# The end.\n"
    added = "    - id: new\n      prompt: Why?\n# The end."
    assert resave(TEXT, lambda s: s.add(Case("new", "Why?"))) == TEXT.replace("# The end.", added)


def test_editing_an_anchored_value_leaves_its_other_users_as_they_were(resave):
    text = resave(ANCHORED, lambda suite: setattr(suite.defaults, "temperature", 0.9))
    assert [case.config.temperature for case in parse_suite(text).test_cases] == [0.1, 0.1, None]
    assert "# the model case" in text


words = st.sampled_from(
    ["a", "no", "007", "a: b", "it's", "#x", "a, b]", "x\ny", "x\n  y\n", " x", "é\u2028", "null"]
)
tables = st.dictionaries(words, words | st.integers() | st.lists(words, max_size=2), max_size=2)
configs = st.builds(
    Config, temperature=st.none() | st.floats(0, 2), stop=st.none() | st.lists(words, max_size=2)
)
FIELDS = {
    "prompt": words,
    "category": st.none() | words,
    "expected": st.none() | words,
    "references": st.lists(words, max_size=3),
    "metadata": tables,
    "config": configs,
}
cases = st.builds(Case, id=st.uuids().map(str), **FIELDS)


@pytest.mark.parametrize("text", [TEXT, ANCHORED], ids=["plain", "anchored"])
@given(data=st.data())
def test_any_edits_are_saved_and_the_other_comments_stay(resave, text, data):
    def change(suite):
        kept = data.draw(st.lists(st.sampled_from(suite.test_cases), min_size=1, unique_by=id))
        for case in kept:
            for name in data.draw(st.lists(st.sampled_from(sorted(FIELDS)), max_size=3)):
                setattr(case, name, data.draw(FIELDS[name]))
        suite.test_cases = kept + data.draw(st.lists(cases, max_size=1))
        suite.defaults = data.draw(st.just(suite.defaults) | configs)

    assert resave(text, change).startswith(text.partition("defaults")[0])


@pytest.mark.parametrize("name", ["s.json", "s.yaml", "s.yaml.gz"])
@given(cases=st.lists(cases, min_size=1, max_size=2), defaults=configs, metadata=tables)
def test_a_saved_suite_loads_as_the_same_suite(tmp_path_factory, name, cases, defaults, metadata):
    suite = Suite("s", "2", test_cases=cases, defaults=defaults, metadata=metadata, extra={"k": 1})
    save_suite(suite, path := tmp_path_factory.getbasetemp() / name)
    assert load_suite(path) == suite
