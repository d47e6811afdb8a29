"""Runs one program under limits. It is started as a script in the sandbox, and never imported.

Standard input is a file that holds the job, and is then overwritten with the report: a first line
once the program is about to start, and a second when it has ended.
"""

from __future__ import annotations

import marshal
import os
import random
import site
import sys
import types

# Importing typing or json would double the time that each program takes to start.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def drop_root(user: int) -> None:
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def set_limits(limits: dict[str, int], required: bool) -> None:
    if sys.platform == "win32":
        return
    import resource

    for name, wanted in limits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        ceiling = resource.getrlimit(kind)[1]
        # The soft CPU limit sends a signal that tells what happened; the hard one only kills.
        pair = (wanted, wanted + (name == "CPU"))
        if ceiling != resource.RLIM_INFINITY:
            pair = (min(pair[0], ceiling), min(pair[1], ceiling))
        try:
            resource.setrlimit(kind, pair)
        except (ValueError, OSError):
            if required:
                raise


def run(parts: dict[str, str], entry_point: str | None) -> dict[str, Any]:
    # Not `__main__`, so that a reply's demonstration under that guard stays idle.
    module = sys.modules["solution"] = types.ModuleType("solution")
    names, candidate = vars(module), None
    try:
        for part, source in parts.items():
            exec(compile(source, part, "exec", dont_inherit=True), names)  # noqa: S102
            if part == "<reply>" and entry_point:
                # Taken now, as the tests' own `check` may replace a function of that name.
                candidate = eval(entry_point, names)  # noqa: S307
        if entry_point:
            names["check"](candidate)
    except BaseException as error:
        return describe(error, parts)
    return {"passed": True}


def describe(error: BaseException, parts: dict[str, str]) -> dict[str, Any]:
    lines, frame = {}, error.__traceback__
    while frame:
        part = frame.tb_frame.f_code.co_filename
        if part in parts and frame.tb_lineno:
            lines[part] = "".join(parts[part].split("\n")[frame.tb_lineno - 1 : frame.tb_lineno])
        frame = frame.tb_next
    return {
        "error": type(error).__name__[:300],
        "message": str(error)[:300],
        "lines": {part: line.strip()[:300] for part, line in lines.items()},
    }


def main() -> None:
    job = marshal.loads(sys.stdin.buffer.read())  # noqa: S302 - written by bench
    report = os.dup(0)
    os.lseek(report, 0, os.SEEK_SET)
    os.ftruncate(report, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if job["user"]:
        drop_root(job["user"])
    sys.path += job["packages"]
    # A library that cannot be read would otherwise show up as wrong answers.
    for folder in filter(os.path.isdir, sys.path):
        os.scandir(folder).close()
    site.setquit()
    random.seed(0)
    set_limits(job["limits"], job["sandboxed"])
    # Bound now, because the program may replace what the modules hold.
    write, leave, getpid, literal = os.write, os._exit, os.getpid, ascii
    pid, seal = getpid(), job.pop("seal")
    write(report, b"started\n")
    ending = run(job["parts"], job["entry_point"])
    if getpid() == pid:
        write(report, literal({**ending, "seal": seal}).encode())
    leave(0)


if __name__ == "__main__":
    main()
