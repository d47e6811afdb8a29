"""`--config FILE`."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, ClassVar

from attrs import frozen

from bench.plugin import ConfigReader


@frozen
class YamlConfig(ConfigReader):
    """Reads either config of a model folder, or a file with the keys of both."""

    suffixes: ClassVar[tuple[str, ...]] = (".yaml", ".yml", ".json")

    def read(self, path: Path, warn: Callable[[str], None]) -> Mapping[str, Any]:
        from bench_plugin_model_folders._config import Config, for_one_file, for_the_core
        from bench_plugin_model_folders._record import is_one_task_type

        config = Config.read(path, warn)
        shared, per_file = config.shared, {}
        for name, own in config.files.items():
            settings = for_one_file(shared.settings, own.settings)
            # Generated values were made for the recorded files, and go to no others.
            if own.stamp:
                mapped = own if "field_map" in own.generated else shared
                settings["field_map"] = {
                    **mapped.generated.get("field_map", {}),
                    **mapped.settings.get("field_map", {}),
                }
                if "task_type" in own.generated:
                    settings["task_type"] = own.generated["task_type"]
                elif "task_type" not in shared.settings and is_one_task_type(own.stamp.kind):
                    settings.setdefault("task_type", own.stamp.kind)
                if "system_prompt" in own.generated:
                    settings.setdefault("system_prompt", None)
            per_file[name] = for_the_core(settings)
        settings = {**for_the_core(shared.settings), "per_file": per_file}
        if os.environ.get("BENCH_STORE"):
            settings.pop("store", None)
        return settings
