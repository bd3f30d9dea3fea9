# SPDX-License-Identifier: GPL-2.0
"""Lists provcap's releases, and builds them from git history for the tests in tests/compat.

Usage: releases.py KERNEL...
"""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from machine import CACHE, KERNELS, TOP


@dataclass(frozen=True)
class Release:
    name: str
    commit: str
    # Its module is tested on these kernels, with either engine.
    kernels: tuple[str, ...]

    @property
    def folder(self) -> Path:
        return CACHE / "provcap" / "releases" / self.commit

    @property
    def source(self) -> Path:
        return self.folder / "source"

    @property
    def prefix(self) -> Path:
        """Where its own "make install" put its programs, headers, manuals and policies."""
        return self.folder / "installed"

    @property
    def fixture(self) -> Path:
        """A sealed journal that it recorded, with the key and with what it exported."""
        return TOP / "tests" / "compat" / self.name

    def module(self, series: str) -> Path:
        kernel = (KERNELS / series / "ready").read_text().strip()
        return self.folder / "modules" / kernel / "provcap.ko"

    def in_history(self) -> bool:
        return subprocess.run(["git", "-C", TOP, "cat-file", "-e", f"{self.commit}^{{commit}}"],
                              stderr=subprocess.DEVNULL).returncode == 0


RELEASES = [
    Release("release-1", "db528deabf1079c39a4c3ba253239547d8d3b7a0", ("6.1", "6.12")),
]


def make(release: Release, *arguments: str) -> None:
    """Runs the release's own Makefile, without the settings of the make that ran this."""
    subprocess.run(["make", "-s", f"-j{os.cpu_count()}", "-C", release.source, *arguments],
                   env={"PATH": os.environ["PATH"]}, stdout=subprocess.DEVNULL, check=True)


def build_programs(release: Release) -> None:
    ready = release.folder / "ready"
    if ready.exists():
        return
    print(f"Building {release.name} from git history, in {release.folder}", flush=True)
    shutil.rmtree(release.folder, ignore_errors=True)
    release.source.mkdir(parents=True)
    archive = subprocess.check_output(["git", "-C", TOP, "archive", release.commit])
    subprocess.run(["tar", "-x", "-C", release.source], input=archive, check=True)
    make(release, "install", f"PREFIX={release.prefix}")
    ready.touch()


def build_module(release: Release, series: str) -> None:
    module = release.module(series)
    if module.exists():
        return
    print(f"Building the module of {release.name} for Linux {series}", flush=True)
    make(release, "module", f"KDIR={KERNELS / series}/headers")
    module.parent.mkdir(parents=True, exist_ok=True)
    (release.source / "build" / "provcap.ko").rename(module)


def main() -> None:
    wanted = {series.removesuffix("-probe") for series in sys.argv[1:]}
    for release in RELEASES:
        if not release.in_history():
            print(f"The git history lacks {release.name}, so tests that run it will be skipped")
            continue
        build_programs(release)
        for series in wanted.intersection(release.kernels):
            build_module(release, series)


if __name__ == "__main__":
    main()
