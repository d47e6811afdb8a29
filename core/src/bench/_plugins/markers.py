"""The hook markers, apart from the specs so that importing a plugin costs next to nothing."""

import pluggy

PROJECT = "bench"

hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
