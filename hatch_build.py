"""Put the dashboard inside the package in wheels. An editable install uses the checkout's."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class DashboardHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for name in ("app.py", "pages", "assets", ".streamlit"):
                build_data["force_include"][name] = f"pta_core/_app/{name}"
