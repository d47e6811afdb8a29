"""Starting Python under bubblewrap, with a view of nothing but the system's libraries."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import select
import shutil
import signal
import site
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bench.plugin import SampleError

_NOBODY = 65534
# Not all of /usr, where containers often keep the user's project.
_SYSTEM = (
    *(f"{root}/{name}" for root in ("", "/usr") for name in ("bin", "lib", "lib64")),
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/nix/store",
)


def interpreter() -> str:
    return os.path.realpath(sys.executable)


@functools.cache
def packages() -> list[str]:
    """Return the folders of installed libraries. Projects installed as editable are not in them."""
    own = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    folders = [*own, *site.getsitepackages()]
    # On Windows the list holds the whole environment too.
    return [folder for folder in folders if folder.endswith("-packages") and Path(folder).is_dir()]


@functools.cache
def unprivileged_user() -> int | None:
    """Return the user to become, if this is root: the kernel does not limit root's processes."""
    if os.getuid() != 0:
        return None
    ranges = [
        map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()
    ]
    return _NOBODY if any(first <= _NOBODY < first + size for first, _, size in ranges) else None


@functools.cache
def _options(bwrap: str, folder_bytes: int) -> list[str]:
    usage = subprocess.run([bwrap, "--help"], capture_output=True, text=True, check=False).stdout
    options = ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    options += ["--hostname", "sandbox", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    if unprivileged_user():
        options += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    elif "--disable-userns" in usage:
        options.append("--disable-userns")
    size = ["--size", str(folder_bytes)] if "--size" in usage else []
    for folder in ("/tmp", "/dev/shm"):  # noqa: S108 - the sandbox's own
        options += ["--perms", "1777", *size, "--tmpfs", folder]
    for path in dict.fromkeys([*_SYSTEM, *_python_paths()]):
        # Left to itself, bubblewrap would close the folders on the way to all but their owner.
        options += ["--dir", str(Path(path).parent), "--ro-bind-try", path, path]
    return [*options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]  # noqa: S108


def _python_paths() -> list[str]:
    """Return the parts of this Python, but never its prefix, which may be a home or a project."""
    prefix = Path(sys.base_prefix)
    libraries = [prefix / "lib", prefix / sys.platlibdir, Path(sysconfig.get_path("stdlib"))]
    resolved = [path.resolve() for path in libraries]
    return [*map(str, libraries + resolved), interpreter(), *packages()]


@contextlib.contextmanager
def sandboxed(
    command: Sequence[str], folder_bytes: int, spawn: Callable[..., subprocess.Popen[bytes]]
) -> Iterator[subprocess.Popen[bytes]]:
    """Start the command. On leaving, every process in its sandbox is gone."""
    bwrap = shutil.which("bwrap")
    if not bwrap:
        raise SampleError("bubblewrap (bwrap) is not installed.")
    with contextlib.ExitStack() as stack:
        info, info_end, gate_end, gate = (
            stack.enter_context(os.fdopen(fd, mode, buffering=0))
            for fd, mode in zip((*os.pipe(), *os.pipe()), ("rb", "wb") * 2, strict=True)
        )
        user = unprivileged_user()
        # The sandbox waits at the gate, so its first process cannot end before we have hold of it.
        wait = ["--userns-block-fd" if user else "--block-fd", str(gate_end.fileno())]
        options = [*_options(bwrap, folder_bytes), *wait, "--info-fd", str(info_end.fileno())]
        ends = (info_end.fileno(), gate_end.fileno())
        process = stack.enter_context(spawn([bwrap, *options, "--", *command], pass_fds=ends))
        stack.callback(process.kill)
        info_end.close()
        if pid := _first_process(info.fileno()):
            # If it is gone already, bubblewrap has failed, and its output says why.
            with contextlib.suppress(ProcessLookupError, FileNotFoundError):
                stack.callback(_end_namespace, os.pidfd_open(pid))
                if user:
                    for ids in ("uid_map", "gid_map"):
                        Path(f"/proc/{pid}/{ids}").write_text(f"0 0 1\n{user} {user} 1\n")
        gate.write(b"1")
        yield process


def _first_process(info: int) -> int | None:
    text = b""
    while b"}" not in text and (chunk := os.read(info, 4096)):
        text += chunk
    return int(json.loads(text)["child-pid"]) if text else None


def _end_namespace(first_process: int) -> None:
    """Kill a namespace's first process, which the kernel lets end only after all the others."""
    with contextlib.suppress(ProcessLookupError):
        signal.pidfd_send_signal(first_process, signal.SIGKILL)
    poll = select.poll()
    poll.register(first_process, select.POLLIN)
    poll.poll()
    os.close(first_process)
