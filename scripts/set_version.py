"""Set the version of every distribution: `python scripts/set_version.py 1.2.0`.

They are released together, so each also requires its siblings at exactly that version. Then an
installer can neither mix two releases nor prefer a higher version from a public index.
"""

import argparse
import tomllib
from pathlib import Path

import tomlkit
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import Version


def with_version(text: str, version: Version, siblings: set[str]) -> str:
    document = tomlkit.parse(text)
    project = document["project"]
    project["version"] = str(version)
    extras = project.get("optional-dependencies", {})
    for requirements in (project.get("dependencies", []), *extras.values()):
        for at, requirement in enumerate(map(Requirement, list(requirements))):
            if canonicalize_name(requirement.name) in siblings:
                requirement.specifier = SpecifierSet(f"=={version}")
                requirements[at] = str(requirement)
    return tomlkit.dumps(document)


def set_version(root: Path, version: Version) -> list[Path]:
    """Return the files that changed. None is written unless all could be read."""
    members = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["tool"]["uv"]["workspace"]
    found = (file for each in members["members"] for file in root.glob(f"{each}/pyproject.toml"))
    old = {file: file.read_text("utf-8") for file in (root / "pyproject.toml", *sorted(found))}
    names: set[str] = {canonicalize_name(tomllib.loads(t)["project"]["name"]) for t in old.values()}
    new = {file: with_version(text, version, names) for file, text in old.items()}
    changed = [file for file in new if new[file] != old[file]]
    for file in changed:
        file.write_text(new[file], "utf-8", newline="\n")
    return changed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("version", type=Version)
    wanted = parser.parse_args().version
    print(f"Changed {len(set_version(Path(__file__).resolve().parents[1], wanted))} files.")
