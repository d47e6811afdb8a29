import importlib
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.docs

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_examples_run_in_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    scope = {"__name__": "__main__"}
    for example in examples:
        exec(example, scope)


@pytest.mark.parametrize(
    "module", ["", ".results", ".registry", ".metrics", ".evaluators", ".templates"]
)
def test_the_reference_has_every_public_name(module):
    names = importlib.import_module(f"bench{module}").__all__
    assert [name for name in names if not re.search(rf"`{name}[`(]", PAGE)] == []
