import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest

COMMIT = "c0ffee" + "0" * 34


class StandIn(ThreadingHTTPServer):
    """Serves a folder as the Hub serves data sets: listings, files, gates and revisions."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root, self.gated, self.revisions = root, set(), {"main", COMMIT}
        self.commit, self.status, self.seen = COMMIT, None, []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.server_port}"

    @property
    def downloads(self):
        return [
            path.partition("/resolve/")[2]
            for verb, path, _ in self.seen
            if verb == "GET" and "/resolve/" in path
        ]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self):
        hub, path = self.server, urlsplit(self.path).path
        token = self.headers.get("authorization")
        hub.seen.append((self.command, unquote(path), token))
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        _, owner, name, verb, revision, *rest = map(
            unquote, [*path.removeprefix("/api").strip("/").split("/"), "", "", "", ""]
        )
        id, file = f"{owner}/{name}", "/".join(filter(None, rest))
        folder = hub.root / id
        if hub.status:
            return self.send(hub.status)
        if not name or not folder.is_dir():
            return self.send(404, code="RepoNotFound")
        if revision and revision not in hub.revisions:
            return self.send(404, code="RevisionNotFound")
        guarded = verb == "auth-check" or (verb == "resolve" and file != "README.md")
        if id in hub.gated and guarded and token != "Bearer hf_accepted":
            return self.send(401, code="GatedRepo")
        if verb == "resolve":
            return self.send_file(folder / file)
        if verb in ("tree", "paths-info"):
            return self.send_entries(folder, verb, file, unquote(body.decode()))
        siblings = [
            {"rfilename": p.relative_to(folder).as_posix()}
            for p in folder.rglob("*")
            if p.is_file()
        ]
        info = {
            "id": id,
            "sha": hub.commit,
            "gated": id in hub.gated and "auto",
            "siblings": siblings,
        }
        return self.send(200, json.dumps(info).encode())

    do_GET = do_HEAD = do_POST = answer

    def send_entries(self, folder, verb, under, asked):
        if not (folder / under).is_dir():
            return self.send(404, code="EntryNotFound")
        deep = verb == "paths-info" or "recursive=true" in self.path.lower()
        entries = [
            {
                "type": "file" if path.is_file() else "directory",
                "path": path.relative_to(folder).as_posix(),
                "size": path.stat().st_size,
                "oid": hashlib.sha1(path.read_bytes() if path.is_file() else b"").hexdigest(),
            }
            for path in (folder / under).glob("**/*" if deep else "*")
        ]
        if verb == "paths-info":
            entries = [e for e in entries if f"paths={e['path']}" in asked.split("&")]
        return self.send(200, json.dumps(entries).encode())

    def send_file(self, path):
        if not path.is_file():
            return self.send(404, code="EntryNotFound")
        data = path.read_bytes()
        etag = f'"{hashlib.sha1(data).hexdigest()}"'
        if wanted := self.headers.get("range"):
            first, _, last = wanted.removeprefix("bytes=").partition("-")
            return self.send(206, data[int(first) : int(last or len(data)) + 1], etag=etag)
        return self.send(200, data, etag=etag)

    def send(self, status, body=b"", *, code=None, etag=None):
        self.send_response(status)
        headers = {"X-Error-Code": code, "ETag": etag, "X-Repo-Commit": self.server.commit}
        for key, value in {**headers, "Content-Length": str(len(body))}.items():
            if value:
                self.send_header(key, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)


@pytest.fixture
def hub(tmp_path):
    """A stand-in for the Hub on loopback. Lay data sets out under `hub.root`."""
    with StandIn(tmp_path / "served") as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def online(hub, tmp_path):
    """Runs Python against the stand-in. `huggingface_hub` reads its settings on import."""

    def run(code, **variables):
        kept = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "BENCH_HUB"))}
        settings = {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "home"), "NO_PROXY": "*"}
        settings["HF_HUB_DISABLE_TELEMETRY"] = "1"
        return subprocess.run(
            [sys.executable, "-c", code],
            env=kept | settings | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )

    return run
