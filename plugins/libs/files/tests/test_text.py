import gzip

import pytest

from bench import BenchError
from bench.plugin import SourceFile
from bench_plugin_files.text import TextFile, head

TEXT = "question\n„Wie groß“ is the café – 5 €?\n«\xa0déjà vu\xa0»\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "data").write_bytes(content)
        return SourceFile(tmp_path / "data", "data")

    return save


def text_of(file, encoding=None):
    return "".join(line for _, line in TextFile.check(file, encoding).lines())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_is_the_same_however_it_was_saved(saved, encoding, newline, pack):
    file = saved(pack(TEXT.replace("\n", newline).encode(encoding)))
    assert text_of(file) == TEXT
    assert head(file).startswith("question\n")


def test_a_code_fence_round_the_data_is_blanked_and_one_inside_it_is_kept(saved):
    assert text_of(saved(b'```csv\r\nq\r\n"a\r\n```\r\n"\r\n```\r\n')) == '\nq\n"a\n```\n"\n'
    assert text_of(saved(b"prompt: |\n```\n")) == "prompt: |\n```\n"


def test_an_accent_far_down_the_file_decides_the_encoding_and_is_noted(saved):
    file = saved(b"plain\n" * 100_000 + b"caf\xe9\n")
    assert text_of(file).endswith("café\n")
    assert "Windows-1252" in TextFile.check(file).notes[0]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Какая столица?", "cp1251"),
        ("日本のしゅとはどこですか", "shift_jis"),
        ("首都是哪里", "gbk"),
    ],
)
def test_other_scripts_are_not_garbled_as_western_text(saved, text, encoding):
    file = saved(f"question\n{text}\n".encode(encoding))
    with pytest.raises(BenchError, match=r"(?s)data:2: .*encoding="):
        text_of(file)
    assert text_of(file, encoding) == f"question\n{text}\n"


def test_one_bad_byte_in_utf_8_is_reported_and_does_not_garble_the_rest(saved):
    with pytest.raises(BenchError, match="data:70001: the text is not valid UTF-8"):
        text_of(saved("café\n".encode() * 70_000 + b"caf\xe9\nmore\n"))


def test_binary_data_and_unknown_encodings_are_named_as_such(saved):
    with pytest.raises(BenchError, match="is not a text file"):
        text_of(saved(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe\x81"))
    with pytest.raises(BenchError, match="no encoding is named 'klingon'"):
        text_of(saved(b"a"), "klingon")
