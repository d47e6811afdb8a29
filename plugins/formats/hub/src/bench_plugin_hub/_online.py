"""A repository on the Hub, read through `huggingface_hub` and its cache."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import huggingface_hub

from bench.plugin import atomic_write
from bench_plugin_hub._failures import explained, is_outage
from bench_plugin_hub.repository import Repository

_LISTING_TIMEOUT = 20


class HubRepository(Repository):
    changed_remedy = (
        "The data set on the Hub is not laid out as bench expects. Update bench, "
        "or set BENCH_HUB_MIRROR to a folder with an earlier copy."
    )

    def __init__(self, id: str, revision: str | None) -> None:
        with explained(id, revision):
            listing = _listing(id, revision or "main")
        self._commit: str = listing["commit"]
        super().__init__(id, listing["files"], {"revision": self._commit})

    def _fetch(self, file: str) -> Path:
        with explained(self.id, self._commit):
            return Path(
                huggingface_hub.hf_hub_download(
                    self.id, file, repo_type="dataset", revision=self._commit
                )
            )


def _listing(id: str, revision: str) -> dict[str, Any]:
    """Return a revision's commit and files. They are kept, so that what was run works offline."""
    folder = huggingface_hub.cached_assets_path("bench", id.replace("/", "--"), "listings")
    saved = folder / f"{quote(revision, safe='')}.json"
    try:
        known: dict[str, Any] | None = json.loads(saved.read_bytes())
    except (OSError, ValueError):
        known = None
    if known and re.fullmatch(r"[0-9a-f]{40}", revision):
        return known
    try:
        info = huggingface_hub.HfApi().dataset_info(id, revision=revision, timeout=_LISTING_TIMEOUT)
    except Exception as error:
        if known and is_outage(error):
            return known
        raise
    listing = {"commit": info.sha, "files": [file.rfilename for file in info.siblings or ()]}
    with atomic_write(saved) as stream:
        stream.write(json.dumps(listing).encode())
    return listing


def current_commit(id: str, revision: str | None) -> str:
    """Ask the Hub which commit a revision is, and whether its files may be read."""
    api = huggingface_hub.HfApi()
    with explained(id, revision):
        info = api.dataset_info(id, revision=revision, timeout=_LISTING_TIMEOUT)
        if info.gated:
            api.auth_check(id, repo_type="dataset")
    return str(info.sha)
