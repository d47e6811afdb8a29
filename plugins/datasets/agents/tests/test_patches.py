import subprocess
import textwrap

import pytest

from bench.plugin import Sample
from bench.testing import score


def diff(path, line=1, new="b = 3"):
    return (
        f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n"
        f"@@ -{line},3 +{line},3 @@\n a = 1\n-b = 2\n+{new}\n \n"
    )


PATCH = diff("mill.py")
DOCS = "--- a/use.md\n+++ b/use.md\n@@ -1,3 +1,3 @@\n ```\n--- old\n+new\n ```\n"
NEW_FILE = "--- /dev/null\n+++ b/new.py\n@@ -0,0 +1 @@\n+x\n\\ No newline at end of file\n"


def verdict(reply, gold=PATCH):
    return score("swebench", Sample(id="x", input="issue", expected_output=gold), reply)


@pytest.mark.parametrize(
    ("reply", "patch"),
    [
        (PATCH, PATCH),
        (f"Here:\n```diff\n{PATCH}```\nThat is all.", PATCH),
        (f"```python\nb = 2\n```\n```\n{PATCH}```", PATCH),
        (f"<patch>{PATCH}</patch>", PATCH),
        (f"{PATCH}\n- This mends b.\n+ And more.", PATCH),
        ("1. Apply:\n" + textwrap.indent(f"```diff\n{PATCH}```", "   ", bool), PATCH),
        (PATCH.replace("\n", "\r\n"), PATCH),
        (f"```diff\n{DOCS}```", DOCS),
        (NEW_FILE.rstrip(), NEW_FILE),
        (f"```diff\n{PATCH}```\nAnd:\n```diff\n{DOCS}```", PATCH + DOCS),
        (f"```\n{diff('mill.py', new='b = 9')}```\nNo, rather:\n```\n{PATCH}```", PATCH),
        (f"```\n{PATCH}```\nLower down:\n```\n{diff('mill.py', 9)}```", PATCH + diff("mill.py", 9)),
        ("Set b to 3.\n---\n- done", ""),
        ("diff --git a/mill.py b/mill.py\n--- a/mill.py\n+++ b/mill.py\n", ""),
    ],
)
def test_the_patch_is_found_and_nothing_else(reply, patch):
    found = verdict(reply)
    assert (found.extracted, found.no_answer) == (patch, not patch)
    assert found.metrics["patch_parses"] == bool(patch)
    assert found.value is None


def test_git_applies_a_patch_whose_empty_context_line_lost_its_space(tmp_path):
    (tmp_path / "mill.py").write_text("a = 1\nb = 2\n\nc = 4\n")
    patch = verdict(f"```diff\n{PATCH[:-2]}\n```").extracted
    # Within another repository, git would look for the file from that one's root.
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    subprocess.run(["git", "apply"], input=patch.encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "mill.py").read_text() == "a = 1\nb = 3\n\nc = 4\n"


@pytest.mark.parametrize("header", ["@@ -1,9 +1,9 @@", "@@ -1,1 +1,1 @@", "@@ ... @@"])
def test_a_patch_with_wrong_counts_is_kept_whole_but_does_not_parse(header):
    patch = PATCH.replace("@@ -1,3 +1,3 @@", header)
    found = verdict(f"```diff\n{patch}```")
    assert found.extracted == patch
    assert found.metrics == {"patch_parses": 0, "touches_right_files": 1}


@pytest.mark.parametrize(
    ("reply", "right"),
    [(PATCH, 0), (PATCH + DOCS, 1), (DOCS + NEW_FILE + PATCH, 1), (diff("src/mill.py") + DOCS, 0)],
)
def test_the_right_files_are_all_those_of_the_reference(reply, right):
    assert verdict(reply, gold=PATCH + DOCS).metrics["touches_right_files"] == right
