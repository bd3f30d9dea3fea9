# SPDX-License-Identifier: GPL-2.0
"""Boots a throwaway QEMU guest and runs shell jobs in it. Modules are loaded only there."""

import os
import re
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Optional

TOP = Path(__file__).resolve().parents[2]
BUILD = TOP / "build"
GUEST_FILES = Path(__file__).resolve().parent / "guest"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
KERNELS = CACHE / "provcap" / "kernels"
PACKAGES = CACHE / "provcap" / "packages"
SERIES = ["6.1", "6.12"]
# Kernels whose names end in these are built from source, with slow checkers and few drivers.
BUILT_KERNELS = ("-debug", "-clang-rt")
VERSION = re.findall(r'PACKAGE_VERSION="(.*)"', (TOP / "dkms.conf").read_text())[0]


@dataclass(frozen=True)
class Architecture:
    """What differs between the processors that guests have."""

    qemu: str  # the emulator and its options, which connect the character device "agent"
    boot_options: str
    root: Path  # the files that a guest sees
    busybox: Path
    build: Path


# Debian 13 has moved its programs to /usr.
BUSYBOX = PACKAGES / ("bin" if (PACKAGES / "bin/busybox").exists() else "usr/bin") / "busybox"
X86_64 = Architecture(
    "qemu-system-x86_64 -cpu qemu64 -serial chardev:agent",
    "console=ttyS0 maxcpus=1 noreplace-smp tsc=reliable", Path("/"), BUSYBOX, BUILD)
ARM64 = Architecture(
    "qemu-system-aarch64 -M virt -cpu cortex-a72 -device pci-serial,chardev=agent",
    "console=ttyAMA0 AGENT_PORT=ttyS0", CACHE / "provcap/arm64",
    CACHE / "provcap/arm64/bin/busybox", BUILD / "arm64")

DRIVERS = ["virtio_pci", "virtio_blk", "9pnet_virtio", "9p", "overlay",
           "crypto-crc32c", "ext4"]
SBIN = {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
BOOT_SECONDS = 180
DEBUG_SLOWNESS = 8
WITHOUT_BPF = "lsm=lockdown,capability,landlock,yama"

# A line of the kernel's log at warning level or worse fails a job, unless it matches this.
HARMLESS = re.compile(
    r"out-of-tree module taints kernel"
    # Linux 5.10 says this of what today's mkfs.xfs makes.
    r"|XFS .*EXPERIMENTAL"
    # A rate limit counts what it has dropped as a warning, whatever the level of the messages.
    # The first of them were logged and judged, unless the limit is one that many places share.
    r"|\] (?!net_ratelimit)\w+: \d+ callbacks suppressed$"
    # These appear when the host has not run the guest for a while.
    r"|hrtimer: interrupt took|clocksource|sched: (RT|DL) |TSC")
TROUBLE = re.compile(r"^kern *:(emerg|alert|crit|err|warn)")


class GuestError(Exception):
    """The guest hung, died, or logged trouble."""


@dataclass
class Job:
    """A script that has run. What it wrote to $OUT is in `folder`."""

    folder: Path
    status: int

    @property
    def cwd(self) -> str:
        return f"/scratch/{self.folder.name}"

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(errors="backslashreplace")


def make_initramfs(kernel: Path, busybox: Path, folder: Path) -> None:
    root = folder / "initramfs"
    (root / "bin").mkdir(parents=True)
    (root / "modules").mkdir()
    shutil.copy(busybox, root / "bin")
    shutil.copy(GUEST_FILES / "init", root)

    release = (kernel / "ready").read_text().strip()
    plan = subprocess.check_output(
        ["modprobe", "-C", "/dev/null", "-d", kernel, "-S", release,
         "--show-depends", "-a", *DRIVERS], text=True, env=SBIN)
    order = []
    for path in dict.fromkeys(re.findall(r"^insmod (\S+)", plan, re.M)):
        name = Path(path).name.removesuffix(".xz")
        (root / "modules" / name).write_bytes(
            subprocess.check_output(["xz", "-dcf", path]))
        # This one refuses to load on a CPU without SSE 4.2.
        if name != "crc32c-intel.ko":
            order.append(name + "\n")
    (root / "modules" / "order").write_text("".join(order))

    subprocess.run("find . | cpio --quiet -o -H newc -R 0:0 >../initramfs.cpio",
                   shell=True, cwd=root, check=True)


class Machine:
    """A guest, which boots when it is made. Use it as a context manager, or call close()."""

    def __init__(self, series: str, *, counted: bool = False, cpus: int = 2,
                 boot_options: str = "", files: Iterable[Path] = (),
                 root: Optional[Path] = None, link: Optional[socket.socket] = None) -> None:
        """`series` names a folder of KERNELS; with "-probe" after it, that boots without bpf.

        With `counted`, there is one CPU and an instruction takes 1 ns. `root` is a system to
        boot in place of the host's programs. `link` is the cable of a network card.
        """
        self.series = series.removesuffix("-probe")
        self.architecture = ARM64 if self.series.endswith("-arm64") else X86_64
        if series != self.series:
            boot_options += f" {WITHOUT_BPF}"
        # Debian's 5.10 has the BPF LSM, but does not start it unless it is asked to.
        has_bpf = WITHOUT_BPF not in boot_options and self.series != "5.10"
        self.engine = "lsm" if has_bpf else "probe"
        self.patience = 1
        if self.series.endswith(BUILT_KERNELS):
            # Under KASAN and lockdep, ACPI's interpreter takes minutes, and so can the
            # calibration of a CPU's delay loop.
            boot_options += " acpi=off lpj=4000000"
            self.patience = DEBUG_SLOWNESS
        self.boot_options = boot_options
        # Without ACPI, the firmware tells of only one CPU in each socket.
        self.processors = ("-accel tcg -icount shift=0,sleep=off -smp 1" if counted else
                           f"-accel tcg,thread=multi -smp {cpus},sockets={cpus}").split()
        self.link = link
        self.jobs = 0
        self.qemu: Optional[subprocess.Popen[bytes]] = None
        self.folder = Path(tempfile.mkdtemp(prefix="provcap-guest-"))
        self.share = self.folder / "share"
        try:
            self._fill_share(files)
            make_initramfs(KERNELS / self.series, self.architecture.busybox, self.folder)
            subprocess.run(["mkfs.ext4", "-q", "-E", "lazy_itable_init=0",
                            *(["-d", str(root)] if root else []), self.folder / "disk", "4G"],
                           check=True, env=SBIN, stdout=subprocess.DEVNULL)
            self.boot()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Machine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def alive(self) -> bool:
        return self.qemu is not None and self.qemu.poll() is None

    def _fill_share(self, files: Iterable[Path]) -> None:
        (self.share / "bin").mkdir(parents=True)
        build = self.architecture.build
        for path in [build / "provcap", build / "provcap-ship", TOP / "tests/sgx/enclave.py",
                     *GUEST_FILES.glob("[a-z]*"),
                     *(BUILD / "kernels" / self.series).glob("*/*.ko"),
                     *(build / "guest").glob("*"), *files]:
            shutil.copy(path, self.share / "bin")

    def boot(self) -> None:
        """Boots the guest. If it is running, this is a power cut, and only its disk is kept."""
        self._stop()
        kernel = KERNELS / self.series
        qemu, *board = self.architecture.qemu.split()
        cables = [self.link.fileno()] if self.link else []
        self.port, guest_port = socket.socketpair()
        with guest_port:
            self.qemu = subprocess.Popen([
                "setpriv", "--pdeathsig", "KILL", qemu,
                *self.processors, "-m", "2G", "-nodefaults",
                "-display", "none", "-nic",
                f"socket,fd={cables[0]},model=virtio-net-pci,mac=52:54:00:00:00:{cables[0]:02x}"
                if cables else "none", "-no-reboot",
                "-kernel", kernel / "vmlinuz",
                "-initrd", self.folder / "initramfs.cpio",
                "-append", "quiet panic=-1 oops=panic panic_on_warn=1 "
                f"{self.architecture.boot_options} {self.boot_options}",
                "-serial", f"file:{self.folder}/console",
                "-chardev", f"socket,id=agent,fd={guest_port.fileno()}",
                *board,
                "-drive", f"file={self.folder}/disk,format=raw,if=virtio,cache=unsafe",
                "-virtfs", f"local,path={self.architecture.root},mount_tag=host,readonly=on,"
                "security_model=none,multidevs=remap",
                "-virtfs", f"local,path={kernel}/lib/modules,mount_tag=modules,"
                "readonly=on,security_model=none",
                "-virtfs", f"local,path={self.share},mount_tag=share,"
                "security_model=none",
            ], stdin=subprocess.DEVNULL, pass_fds=[guest_port.fileno(), *cables])
        self.answers = self.port.makefile()
        self._await_answer(BOOT_SECONDS)

    def reboot(self) -> None:
        """Shuts down a guest that runs systemd, and boots it again."""
        self.run("systemd-run --on-active=1 systemctl reboot", expected_log=".")
        assert self.qemu
        self.qemu.wait(BOOT_SECONDS)
        self.boot()

    def _await_answer(self, seconds: int) -> str:
        seconds *= self.patience
        self.port.settimeout(seconds)
        try:
            answer = self.answers.readline()
            problem = "died"
        except TimeoutError:
            answer = ""
            problem = f"said nothing for {seconds} s"
        if answer:
            return answer

        self._stop()
        console = (self.folder / "console").read_text(errors="replace")
        raise GuestError(f"The guest {problem}. Its console:\n{console[-8000:]}")

    def run(self, script: str, *, seconds: int = 180,
            expected_log: Optional[str] = None) -> Job:
        """Run `script` under `sh -eu`. It must succeed and leave the log clean."""
        self.jobs += 1
        folder = self.share / f"job{self.jobs}"
        folder.mkdir()
        (folder / "script").write_bytes(os.fsencode(
            f"PATIENCE={self.patience}; . /usr/local/bin/functions\n{script}\n"))
        self.port.sendall(f"{folder.name}\n".encode())
        job = Job(folder, int(self._await_answer(seconds)))

        log = job.read("kernel-log")
        for line in log.splitlines():
            if (TROUBLE.search(line) and not HARMLESS.search(line)
                    and not (expected_log and re.search(expected_log, line))):
                raise GuestError(f"The kernel logged trouble:\n{log}")
        if job.status:
            raise GuestError(f"The job ended with status {job.status}:\n"
                             f"{job.read('stdout')}{job.read('stderr')}{log}")
        return job

    def _stop(self) -> None:
        if self.qemu:
            self.qemu.kill()
            self.qemu.wait()

    def close(self) -> None:
        """A test may close a guest early, so this can be called twice."""
        self._stop()
        if self.folder.exists():
            shutil.rmtree(self.folder)
