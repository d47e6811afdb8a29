"""The backend's options. Nothing here imports torch."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Literal

import attrs

from bench.plugin import Backend, BackendTraits, Session


@attrs.frozen
class HuggingFace(Backend):
    """A model from the Hugging Face Hub or a folder, run in this process."""

    model: str
    revision: str | None = None
    device: str = "auto"
    dtype: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    batch_size: int = attrs.field(default=32, eq=False, validator=attrs.validators.ge(1))
    chat_template: bool = True

    def traits(self) -> BackendTraits:
        settings = [f"transformers device={self.device} dtype={self.dtype}"]
        if self.revision:
            settings.append(f"revision={self.revision}")
        if not self.chat_template:
            settings.append("chat_template=false")
        if self.model and (folder := Path(self.model).expanduser()).is_dir():
            settings.append(f"files={_fingerprint(folder)}")
        return BackendTraits(
            endpoint=" ".join(settings),
            concurrency=1,
            batch_size=self.batch_size,
            timeout=None,
            loglikelihood=True,
            embedded=True,
            gpu=self.device != "cpu",
        )

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Session]:
        from bench_plugin_transformers._session import open_session

        async with open_session(self) as session:
            yield session

    def token_counter(self) -> Callable[[str], int]:
        from bench_plugin_transformers._loading import load_tokenizer

        tokenizer = load_tokenizer(self)
        return lambda text: len(tokenizer.encode(text, add_special_tokens=False, verbose=False))


def _fingerprint(folder: Path) -> str:
    """Tell a checkpoint from the one that was saved over it, without reading the weights."""
    import hashlib

    kinds = (".safetensors", ".bin", ".jinja", ".model")
    files = [
        (path.name, path.stat().st_size, path.stat().st_mtime_ns)
        for path in sorted(folder.iterdir())
        if path.is_file() and (path.suffix in kinds or path.stem.endswith(("config", "tokenizer")))
    ]
    return hashlib.sha256(repr((str(folder.resolve()), files)).encode()).hexdigest()[:12]
