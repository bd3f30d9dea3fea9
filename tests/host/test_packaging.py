# SPDX-License-Identifier: GPL-2.0
"""Tests make install and uninstall, what they install, and the kernels that the build refuses."""
import re
import subprocess
from pathlib import Path

import pytest

from journal import provcap
from machine import KERNELS, TOP, VERSION

JOURNAL = Path(__file__).parent / "journal-v1"


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_install_and_uninstall_keep_an_edited_policy(tmp_path):
    make = ["make", "-s", "-C", TOP, f"DESTDIR={tmp_path}/with space", "PREFIX=/usr"]
    root = tmp_path / "with space"
    run(*make, "install")
    assert files_in(root) >= {
        "usr/bin/provcap-ship", "usr/include/provcap/ring.h", "usr/share/man/man4/provcap.4",
        f"usr/src/provcap-{VERSION}/dkms.conf", f"usr/src/provcap-{VERSION}/module/Kbuild",
        "usr/share/provcap/policies/low-overhead.yaml", "etc/provcap/policy.yaml"}
    unit = (root / "usr/lib/systemd/system/provcap.service").read_text()
    assert "ExecReload=/usr/bin/provcap policy apply /etc/provcap/policy.yaml" in unit
    run(*make, "uninstall")
    assert files_in(root) == set()
    run(*make, "install")
    (root / "etc/provcap/policy.yaml").write_text("capture_env: true")
    run(*make, "install")
    run(*make, "uninstall")
    assert [(root / name).read_text() for name in files_in(root)] == ["capture_env: true"]


def test_example_of_the_library_builds_with_pkg_config(prefix, todays_library, tmp_path):
    page = (prefix / "share/man/man3/libprovcap.3").read_text()
    source = re.search(r"^\.Bd[^\n]*\n(.*?)^\.Ed", page, re.S | re.M)[1].replace("\\e", "\\")
    run("cc", "-Wall", "-Werror", "-o", tmp_path / "example", "-x", "c", "-", *todays_library,
        input=source)
    assert run(tmp_path / "example", JOURNAL) == provcap(
        "export", JOURNAL, "--format", "json", "--type", "process.exec").stdout != ""
    missing = subprocess.run([tmp_path / "example", tmp_path / "no"], capture_output=True)
    assert missing.returncode == 1 and b"no journal" in missing.stderr


@pytest.mark.parametrize("typed, offered", [
    ("provcap tr", ["trace"]), ("provcap record --max", ["--max-size", "--max-age"]),
    ("provcap tail --format o", ["ocsf"]), ("provcap-ship --ur", ["--url"])])
def test_completion(prefix, typed, offered):
    assert run("bash", "-c", f"""
        PATH={prefix}/bin:$PATH; . {prefix}/share/bash-completion/completions/provcap
        COMP_WORDS=({typed}); COMP_CWORD={typed.count(" ")}
        _provcap {typed.split()[0]}; echo "${{COMPREPLY[@]}}"
    """).split() == offered


@pytest.mark.heavy
@pytest.mark.parametrize("change, line", [
    ("CONFIG_X86_64=", "provcap supports only x86-64"),
    ("CONFIG_KRETPROBES=", "provcap needs a kernel with CONFIG_KRETPROBES")])
def test_unsupported_kernel_stops_the_build_with_one_line(tmp_path, change, line):
    result = subprocess.run(["make", "-s", "-C", TOP, "module", f"BUILD={tmp_path}", change,
                             f"KDIR={KERNELS}/6.12/headers"], capture_output=True, text=True)
    said = [each for each in result.stderr.splitlines() if not each.startswith("make")]
    assert result.returncode and len(said) == 1 and line in said[0]
