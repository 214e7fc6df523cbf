"""Puts the lrrlab program into the wheel."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class ProgramHook(BuildHookInterface):  # type: ignore[type-arg]
    """Compiles the program for this machine, unless tools/release names one that it has built."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if archive := os.environ.get("RELEASE_ARCHIVE"):
            folder, platform = Path(archive), os.environ["RELEASE_PLATFORM"]
            build_data["extra_metadata"][str(folder / "licenses")] = "licenses"
        else:
            folder = Path(self.root, "python/lrrlab/bin") if version == "editable" else Path(self.scratch.name)
            platform = next(iter(platform_tags()))
            self.compile(folder)
        if version != "editable":
            build_data["force_include"] |= {str(file): f"lrrlab/bin/{file.name}" for file in folder.glob("lrrlab*")}
        build_data |= {"pure_python": False, "tag": f"py3-none-{platform}"}

    def compile(self, folder: Path) -> None:
        if not shutil.which("go"):
            raise SystemExit("building lrrlab needs Go (https://go.dev/dl/): install it, or install a wheel of lrrlab")
        flags = f"-s -w -X github.com/lrrlab/lrrlab/pipeline.version=v{self.metadata.version}"
        subprocess.run(
            ["go", "build", "-trimpath", "-buildvcs=false", "-ldflags", flags, "-o", f"{folder}/", "./cmd/lrrlab"],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
