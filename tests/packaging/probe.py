"""Run inside an environment, with a distribution's name: prints what is wrong with it, as JSON.

It imports every module, and reads the source for the imports that wait until a function is called.
It is also a plugin, so that a run can be scored whichever scorers are installed.
"""

import ast
import importlib
import importlib.metadata
import json
import re
import sys
from pathlib import Path

from attrs import frozen

import bench
from bench.plugin import Score, Scorer
from bench.testing import cli


@frozen
class Same(Scorer):
    def score(self, attempt):
        return Score(attempt.text in attempt.sample.references)


@bench.hookimpl
def bench_scorers():
    return {"same": Same}


def normal(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


def required_imports(node):
    """Yield the modules imported anywhere below a node, unless it can do without them."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and not node.level:
        yield node.module
    elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("import_module"):
        yield from (name.value for name in node.args[:1] if isinstance(name, ast.Constant))
    optional = isinstance(node, ast.Try) and any(
        handler.type and re.search("ImportError|ModuleNotFoundError", ast.unparse(handler.type))
        for handler in node.handlers
    )
    for child in ast.iter_child_nodes(node):
        if not (optional and child in node.body):
            yield from required_imports(child)


def faults(name):
    distribution = importlib.metadata.distribution(name)
    declared = {name, *map(normal, distribution.requires or ())}
    providers = importlib.metadata.packages_distributions()
    for file in (file for file in distribution.files if file.suffix == ".py"):
        for module in sorted(set(required_imports(ast.parse(file.read_text("utf-8"))))):
            top = module.partition(".")[0]
            # An editable install lists no modules, so ours are also known by their names.
            owners = {*map(normal, providers.get(top, ()))} or {normal(top)}
            if top not in sys.stdlib_module_names and not owners & declared:
                yield f"{file} imports {module}, which is not declared"
        if file.stem != "__main__":
            try:
                importlib.import_module(
                    ".".join(file.with_suffix("").parts).replace(".__init__", "")
                )
            except Exception as error:
                yield f"{file} cannot be imported: {error!r}"


if __name__ == "__main__":
    found = list(faults(sys.argv[1]))
    listing = cli("plugins", "--output", "json", "--plugin", Path(__file__)).json
    rows = [{"input": text, "expected_output": "a", "output": text} for text in "ab"]
    (summary,) = bench.score(rows, task_type="same").runs[0].benchmarks
    print(json.dumps({"faults": found + listing["failed"], "score": summary.score}))
