import contextlib
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.plugin import Attempt, BenchError, Corpus, Response, Sample, SampleError
from bench.testing import aggregate, score
from bench_plugin_sql import bench_scorers

Sql = bench_scorers()["sql"]
NAMES = "SELECT name FROM birds"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 100000000) "


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "birds #1?.sqlite"
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE birds (name TEXT, home TEXT, kg REAL);"
            "INSERT INTO birds VALUES ('wren', 'wood', 0.1), ('owl', 'wood', 0.2),"
            "('tern', 'sea', NULL), ('rook', CAST(x'ff' AS TEXT), 0.5);"
        )
    return path


def verdict(reference, reply, db=None, **options):
    sample = Sample(input="?", expected_output=reference, extra={"db": str(db)} if db else {})
    return score("sql", sample, reply, options=options)


@pytest.mark.parametrize(
    ("reference", "reply", "same"),
    [
        (NAMES, f"{NAMES} ORDER BY name", True),
        (f"{NAMES} ORDER BY name", NAMES, False),
        (f"{NAMES} order\n by name", f"{NAMES} ORDER BY 1 ASC", True),
        (f"{NAMES} WHERE name != 'order by'", f"{NAMES} ORDER BY kg", True),
        ("SELECT rank() OVER (ORDER BY name) FROM birds", "VALUES (4), (3), (2), (1)", True),
        ("SELECT name, home, kg FROM birds", "SELECT kg, name, home FROM birds ORDER BY 1", True),
        ("SELECT DISTINCT home FROM birds", "SELECT home FROM birds", False),
        ("VALUES (1), (1), (2)", "VALUES (1), (2), (2)", False),
        ("VALUES (1, 2), (3, 4)", "VALUES (1, 2), (4, 3)", False),
        ("VALUES (1, 1), (2, 2)", "VALUES (1, 2), (2, 1)", False),
        (NAMES, "SELECT name, name FROM birds", False),
        ("SELECT 0.3", "SELECT sum(kg) FROM birds WHERE home = 'wood'", True),
        ("SELECT 0.3", "SELECT 0.3000001", False),
        ("SELECT 1", "SELECT 1.0", True),
        ("SELECT 1", "SELECT '1'", False),
        (f'{NAMES} WHERE home ! = "sea"', f"{NAMES} WHERE kg > = 0", True),
        ("SELECT '> ='", "SELECT '>='", False),
        ("VALUES (1), (2)", "SELECT value FROM json_each('[1, 2]')", True),
        (["SELECT 1", "SELECT 2"], "SELECT 2", True),
        ("SELECT 1", "SELECT 1; SELECT 2", False),
        (f"{NAMES} WHERE 0", "SELECT nothing_such FROM birds", False),
        (f"{NAMES} WHERE 0", "DELETE FROM birds WHERE 0", False),
    ],
)
def test_results_are_compared_as_bags_of_rows(db, reference, reply, same):
    assert verdict(reference, reply, db).value is same


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 4), min_size=1, max_size=6), st.randoms())
def test_shuffled_rows_and_columns_match(db, rows, random):
    order = random.sample(range(4), 4)
    shuffled = [tuple(row[at] for at in order) for row in random.sample(rows, len(rows))]
    assert verdict(f"VALUES {str(rows)[1:-1]}", f"VALUES {str(shuffled)[1:-1]}", db).value is True


@pytest.mark.parametrize(
    "form",
    [
        "{};",
        "```sql\r\n{};\r\n```\r\nIt selects them.",
        "```{}```",
        "```sql\nSELECT 1\n```\nOr better:\n```\n{}\n```\nGiving:\n```\nowl\n```",
        "```sql\n{}",
        "{}\n```\nThat is all.",
        "Select the names like so:\n\n{}\n\nEach row is one bird.",
        "Query: {}; this lists them.",
        "{}\nThis query's result is a list.",
        "Use `SELECT`, as in `{}`, to see them.",
        "The query is {}.",
        "<sql>{}</sql>",
        "```sql\n{}\n```\nTo speed it up:\n```sql\nCREATE INDEX i ON birds (home)\n```",
    ],
)
@pytest.mark.parametrize("ending", ["<> 'a;b'", "IN ('a', 'b')", "=\n\nName"])
def test_the_query_is_taken_from_its_surroundings(form, ending):
    query = f"SELECT name,\n\nHome FROM birds WHERE home {ending}"
    found = verdict(query, form.format(query))
    assert (found.value, found.extracted) == (True, query)


@pytest.mark.parametrize("reply", ["", "I cannot select from that.", "With pleasure, as ever."])
def test_a_reply_without_sql_is_flagged(reply):
    found = verdict(NAMES, reply)
    assert (found.value, found.no_answer) == (False, True)


@pytest.mark.parametrize(
    "reply",
    [
        "DROP TABLE birds",
        "WITH x AS (SELECT 1) DELETE FROM birds RETURNING name",
        "SELECT 1; VACUUM INTO 'copy.sqlite'",
        "SELECT file FROM pragma_database_list",
    ],
)
def test_a_query_can_change_no_file(db, reply, monkeypatch):
    monkeypatch.chdir(db.parent)
    before = db.read_bytes()
    assert verdict(NAMES, reply, db).value is False
    assert (db.read_bytes(), list(db.parent.iterdir())) == (before, [db])


def test_a_runaway_query_is_wrong_and_a_runaway_reference_is_an_error(db):
    slow, long = f"{ENDLESS}SELECT count(*) FROM n", f"{ENDLESS}SELECT i FROM n"
    assert "out of time" in verdict(NAMES, slow, db, cpu_seconds=0.05).reason
    assert "more rows" in verdict(NAMES, long, db).reason
    assert "too big" in verdict(NAMES, "SELECT randomblob(50000000)", db).reason
    with pytest.raises(SampleError, match="reference query failed: it ran out of time"):
        verdict(slow, NAMES, db, cpu_seconds=0.05)
    with pytest.raises(SampleError, match="more than 10 rows"):
        verdict(long, NAMES, db, max_rows=10)


def test_faults_of_the_data_are_found_by_the_check(db):
    for reference, file, message in [
        ("SELECT wings FROM birds", db, "no such column: wings"),
        ("DELETE FROM birds", db, "only a SELECT"),
        (NAMES, "missing.sqlite", "no database at"),
        ("SELECT 1", __file__, "not a database"),
        ("SELECT FROM WHERE (", None, "dialect=NAME"),
    ]:
        with pytest.raises(BenchError, match=message):
            verdict(reference, NAMES, file)
    with pytest.raises(BenchError, match="Did you mean 'postgres'"):
        verdict(NAMES, NAMES, dialect="postgresql")


def test_a_relative_db_is_found_beside_the_data_and_again_later(db, tmp_path, monkeypatch):
    sample = Sample(input="?", expected_output=NAMES, extra={"db": db.name})
    (tmp_path / db.name).write_text("another file of that name")
    monkeypatch.chdir(tmp_path)
    first = Sql().prepare(Corpus([sample], folder=db.parent))
    monkeypatch.chdir(db.parent)
    second = Sql().prepare(Corpus([sample]))
    monkeypatch.chdir(tmp_path)
    for scorer in (first, second):
        again = scorer.prepare(Corpus([sample]))
        assert again.score(Attempt(sample, [Response(NAMES)])).value is True
        assert "CREATE TABLE birds (name TEXT" in again.default_prompt(sample)


@pytest.mark.parametrize(
    ("reference", "reply", "same"),
    [
        (NAMES, 'select  b."Name" as n -- all\nfrom `Birds` AS b;', True),
        (
            "SELECT a, b FROM t WHERE x > 1 AND y = 2",
            "SELECT b, a FROM t WHERE (2 = y) AND 1 < x",
            True,
        ),
        (
            "SELECT c.n, count(*) FROM c JOIN v ON c.id = v.c GROUP BY c.n ORDER BY count(*)",
            "SELECT x.n, COUNT(*) k FROM c x INNER JOIN v ON v.c=x.id GROUP BY 1 ORDER BY k ASC",
            True,
        ),
        ('SELECT a FROM t WHERE b = "Oslo"', "SELECT a FROM t WHERE b = 'Oslo'", True),
        ('SELECT a FROM t WHERE b = "Oslo"', 'SELECT a FROM t WHERE b = "oslo"', False),
        ("SELECT a FROM t WHERE b = 'a'", "SELECT a FROM t WHERE b = a", False),
        ("SELECT a FROM t WHERE x > 1", "SELECT a FROM t WHERE 1 > x", False),
        ("SELECT a FROM t WHERE x AND (y OR z)", "SELECT a FROM t WHERE x AND y OR z", False),
        ("SELECT (a - b) * c FROM t", "SELECT a - b * c FROM t", False),
        ("SELECT a, b FROM t ORDER BY 1", "SELECT b, a FROM t ORDER BY 1", False),
        ("SELECT a, * FROM t ORDER BY 1", "SELECT *, a FROM t ORDER BY 1", False),
        ("SELECT a FROM t ORDER BY a", "SELECT a FROM t ORDER BY a DESC", False),
        ("SELECT a FROM t", "SELECT DISTINCT a FROM t", False),
        ("SELECT t.a FROM t", "SELECT t.a FROM t AS x", False),
        (
            "SELECT x.a FROM t x JOIN t y ON x.p = y.q",
            "SELECT y.a FROM t x JOIN t y ON x.p = y.q",
            False,
        ),
        ("SELECT a FROM t JOIN u ON p = q", "SELECT a FROM t LEFT JOIN u ON p = q", False),
        (
            "SELECT a, b FROM t UNION SELECT c, d FROM u",
            "SELECT b, a FROM t UNION SELECT c, d FROM u",
            False,
        ),
        ("UPDATE t SET a = 1 WHERE b = 2", "update T set A=1 where B=2", True),
        ("UPDATE t SET a = b", "UPDATE t SET b = a", False),
        (NAMES, "SELECT name FROM (", False),
    ],
)
def test_without_a_database_only_differences_of_form_are_ignored(reference, reply, same):
    assert verdict(reference, reply).value is same


def test_the_report_says_where_the_comparison_is_weak(db):
    scores = [verdict(NAMES, NAMES), verdict(f"{NAMES} WHERE 0", "SELECT 1 WHERE 0", db)]
    parsed, empty = aggregate("sql", scores).notes
    assert "parsed form" in parsed
    assert "no rows" in empty


def test_files_of_sql_are_claimed_and_files_of_prose_are_not():
    def claim(reference):
        return Sql().claim([Sample(input="?", expected_output=reference)])

    assert claim("select a\nfrom t") == claim("WITH x AS (SELECT 1) SELECT * FROM x") > 0.5
    assert claim("Select a file from the list") == claim(None) == 0


def test_an_empty_list_of_references_is_refused():
    with pytest.raises(BenchError, match="no answer in it"):
        score("sql", Sample(input="Q", expected_output=[]), "SELECT 1")


@pytest.mark.parametrize(
    "reply",
    [
        f"The query is {NAMES}. It lists every bird.",
        f'{{"why": "Select the names of all birds.", "sql": "{NAMES}"}}',
        '```json\n{"query": "SELECT name\\nFROM \\"birds\\";"}\n```',
    ],
)
def test_a_query_is_read_out_of_a_sentence_or_json(db, reply):
    assert verdict(NAMES, reply, db).value is True
