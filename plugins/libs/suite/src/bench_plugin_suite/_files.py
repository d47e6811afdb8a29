"""Loading and saving suites from Python."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bench import BenchError
from bench.plugin import Export, Problem, SourceFile, atomic_write
from bench_plugin_files.jsontext import dumps
from bench_plugin_files.text import TextFile, text_output
from bench_plugin_suite._json_reader import JsonReader
from bench_plugin_suite._schema import Origin, Suite
from bench_plugin_suite._structure import Builder, to_data

_SUFFIXES = (".json", ".yaml", ".yml")


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def parse_suite(text: str, *, name: str = "<string>") -> Suite:
    """Read a suite from JSON or YAML. `name` is what messages call it."""
    document, origin = _parse(text, name)
    suite = _built(document, origin)
    suite.validate()
    return suite


def load_suite(path: str | os.PathLike[str]) -> Suite:
    """Read a suite from a JSON or YAML file. Raises `BenchError` with all that is wrong in it."""
    name = os.fspath(path)
    with TextFile.check(SourceFile(Path(path), name)).open() as stream:
        text = stream.read()
        if stream.newlines == "\r\n":
            text = text.replace("\n", "\r\n")
    return parse_suite(text, name=name)


def load_suites(folder: str | os.PathLike[str]) -> list[Suite]:
    """Read each JSON and YAML file directly in a folder, in order of name."""
    if not Path(folder).is_dir():
        raise BenchError("no such folder.", where=os.fspath(folder), remedy="Check the path.")
    suites: list[Suite] = []
    problems: list[Problem] = []
    for path in sorted(Path(folder).iterdir()):
        is_other = path.name.startswith(".") or path.name in ("config.yaml", "config.yml")
        if path.is_file() and _suffix(path) in _SUFFIXES and not is_other:
            try:
                suites.append(load_suite(path))
            except BenchError as error:
                problems += error.problems
    if problems:
        raise BenchError.of(problems)
    return suites


def save_suite(suite: Suite, path: str | os.PathLike[str]) -> None:
    """Write JSON or YAML, by the suffix. A suite that came from YAML keeps that text's layout."""
    target = Path(path)
    if _suffix(target) not in _SUFFIXES:
        raise BenchError(
            "a suite is saved as JSON or YAML.",
            where=os.fspath(path),
            remedy="End the name in .json or .yaml. `bench convert` writes other formats.",
        )
    suite.validate()
    data = to_data(suite)
    text = dumps(data, indent=True) + "\n" if _suffix(target) == ".json" else _yaml(suite, data)
    with atomic_write(path) as raw, text_output(Export(raw, target.name, ())) as stream:
        stream.write(text)


def _parse(text: str, name: str) -> tuple[Any, Origin]:
    text = text.removeprefix("\ufeff")
    lines = text.replace("\r\n", "\n")
    if lines.lstrip().startswith("{") and _suffix(Path(name)) not in (".yaml", ".yml"):
        reader = JsonReader(io.StringIO(lines), name)
        document = reader.document()
        reader.finish()
        return document, Origin(name)
    from bench_plugin_suite._yaml_reader import YamlReader

    yaml = YamlReader(lines, name)
    parts = [(value, is_item) for _, value, is_item in yaml.parts() if value is not None]
    if yaml.problems:
        raise BenchError.of(yaml.problems)
    if len(parts) != 1 or parts[0][1]:
        remedy = "A suite is one object with name, version and test_cases."
        raise BenchError("this is not a suite.", where=name, remedy=remedy)
    return parts[0][0], Origin(name, text)


def _built(document: Mapping[str, Any], origin: Origin) -> Suite:
    builder = Builder(origin)
    suite = builder.suite(document)
    if builder.problems:
        raise BenchError.of(builder.problems_with(suite))
    return suite


def _yaml(suite: Suite, data: dict[str, Any]) -> str:
    from bench_plugin_suite._yaml_editor import edited
    from bench_plugin_suite._yaml_writer import block

    if not (suite.origin and (original := suite.origin.yaml)):
        return block(data, indent_lists=True)

    def read(text: str) -> dict[str, Any]:
        return to_data(_built(*_parse(text, "draft.yaml")))

    # Read back, so that both sides of each comparison have been through the same conversions.
    wanted = to_data(_built(json.loads(dumps(data)), suite.origin))
    text = edited(original.replace("\r\n", "\n"), wanted, read)
    if text is None:
        raise BenchError(
            "the changes cannot be made without losing the file's layout. Nothing was saved.",
            where=suite.origin.name,
            remedy="Set suite.origin = None to save it afresh, without its comments.",
        )
    return text.replace("\n", "\r\n") if "\r\n" in original else text
