# SPDX-License-Identifier: GPL-2.0
"""Tests enclaves against the kernel's own driver, on the model of the CPU in tests/sgx."""
import json
import re
import subprocess

import pytest

from journal import python, record

PRELUDE = """
    import sys; sys.path.append("/usr/local/bin")
    from enclave import *
    import signal, time
    key, me = Key(open("key", "rb").read()), os.getpid()
    content = open("image", "rb").read()
    def sgx(*arguments, under=()):
        return subprocess.run([*under, "provcap", "sgx", *map(str, arguments)], capture_output=True)
    def refused(words, *arguments, got=b"", **options):
        result = sgx(*arguments, **options)
        assert (result.returncode, result.stdout) == (1, got), (result.stderr, len(result.stdout))
        assert words.encode() in result.stderr, result.stderr
"""


@pytest.fixture(scope="module")
def key():
    return subprocess.check_output(["openssl", "genrsa", "-3", "3072"], text=True)


@pytest.fixture
def run(guest, key):
    return lambda script, shell="": record(guest, python(PRELUDE, script) + shell, before=f"""
        [ -e /dev/sgx_enclave ] || {{ unload; insmod /usr/local/bin/sgx_model.ko; }}
        echo '{key}' >key; head -c 12288 /dev/urandom >image
    """, expected_log="sgx", seconds=400)


def test_without_sgx_the_sites_attach_and_list_says_so(guest):
    job = guest.run("""
        [ ! -e /dev/sgx_enclave ]; load; provcap sgx list; provcap sgx list --json
        mkdir tracing; mount -t tracefs none tracing
        grep -o '^_*sgx[a-z_]*' tracing/enabled_functions >"$OUT/sites"; umount tracing
        provcap status --json
    """)
    sentence, listed, status = job.read("stdout").splitlines()
    assert "no SGX" in sentence and json.loads(listed) == {"sgx": False, "enclaves": []}
    assert json.loads(status)["missing_sites"] == []
    # The newest driver has no __sgx_get_key_hash().
    assert len(job.read("sites").split()) == (7 if guest.series == "newest" else 8)


def test_life_cycle_is_recorded_only_on_success(run):
    journal = run("""
        debug, production, failed = (Enclave(content, debug) for debug in (True, False, True))
        for attempt in (lambda: failed.initialize(key, b"x" * 32),
                        lambda: failed.add(PAGE, content, TCS),
                        lambda: ioctl(failed.fd, PROVISION, failed.fd),
                        lambda: Enclave(content, size=3 * PAGE)):
            try: attempt()
            except OSError: continue
            assert False
        ioctl(debug.fd, PROVISION, os.open("/dev/sgx_provision", os.O_RDONLY))
        debug.initialize(key), production.initialize(key)
        print(json.dumps([key.mrsigner,
                          [(hex(e.base), e.hash.hexdigest()) for e in (debug, production, failed)],
                          json.loads(sgx("list", "--json").stdout)["enclaves"],
                          sgx("list").stdout.decode()]))
        for each in debug, production, failed: each.destroy()
        assert sgx("list").stdout == b"There are no enclaves.\\n"
    """, shell='enclave.py provcap key >"$OUT/check"')
    signer, built, listed, text = json.loads(journal.job.read("stdout"))
    assert journal.job.read("check").count("ok: ") == 3 and signer in text
    creations = journal.find("enclave.create")
    assert len(creations) == 5 and len({r["enclave"]["id"] for r in creations}) == 5
    stories = [["create", "add", "provision", "init", "destroy"],
               ["create", "add", "init", "destroy"], ["create", "add", "destroy"]]
    for creation, (base, measurement), entry, story in zip(creations, built, listed, stories):
        records = journal.find(enclave_id=creation["enclave"]["id"])
        assert list(dict.fromkeys(r["type"].split(".")[1] for r in records)) == story
        debug = story is not stories[1]
        expected = {"id": entry["id"], "base": base, "size": 65536, "debug": debug,
                    "attributes": "0x6" if debug else "0x4"}
        assert creation["enclave"] == expected and entry["tcs"] == [base]
        if "init" in story:
            expected |= {"mrenclave": measurement, "mrsigner": signer, "product_id": 7, "svn": 3}
        assert records[-1]["enclave"] == expected and entry.items() >= expected.items()
        assert journal.path("image") in journal.backward(f"id:{entry['id']}")


def test_reads_are_exact_and_each_is_a_record(run):
    journal = run("""
        debug, production = (Enclave(content, debug).initialize(key) for debug in (True, False))
        for start, size in (0, 3 * PAGE), (3, 5), (PAGE - 3, 11), (1, 2 * PAGE + 6):
            result = sgx("read", me, hex(debug.data + start), size, "--raw")
            assert result.stdout == content[start:start + size]
        assert content[:16].hex(" ").encode() in sgx("read", me, debug.data, 20).stdout
        read = "read", "--raw", me
        refused("no page there", *read, debug.data + 3 * PAGE - 5, 100, got=content[-5:])
        refused("no page there", *read, debug.data - 1, 100)
        refused("CPU forbids", *read, debug.base + 65, PAGE, got=bytes.fromhex("0f0000ff0f0000"))
        refused("not a debug enclave", *read, production.data, 8)
        refused("not inside", *read, id(content), 8)
        refused("no permission to ptrace", *read, debug.data, 8,
                under=["setpriv", "--bounding-set=-sys_ptrace"])
        libc.munmap(ctypes.c_uint64(debug.data + PAGE), ctypes.c_uint64(PAGE))
        refused("not inside", *read, debug.data + PAGE - 9, 100, got=content[PAGE - 9:PAGE])
        subprocess.run(f"provcap sgx read {me} {debug.data} 64 --raw >copy", shell=True, check=True)
    """)
    assert [(r["length"], r["outcome"]) for r in journal.find("enclave.read")] == [
        *((size, "complete") for size in (12288, 5, 11, 8198, 20)),
        (5, "hole"), (7, "forbidden"), (9, "not an enclave"), (64, "complete")]
    assert [r["outcome"] for r in journal.find("enclave.refuse")] == [
        "hole", "not a debug enclave", "not an enclave", "no access"]
    assert "enclave.read" in {edge["type"] for edge in journal.backward("copy").edges}


def test_ioctl_takes_only_a_readable_mem_file_and_survives_the_enclaves_death(run):
    journal = run("""
        import errno
        device, buffer = os.open("/dev/provcap", os.O_RDONLY), ctypes.create_string_buffer(1 << 20)
        def read(fd, address, length, into=ctypes.addressof(buffer)):
            argument = ctypes.create_string_buffer(
                struct.pack("<2I2i4Q32x", 80, 0, fd, 0, address, into, length, 0))
            failed = libc.ioctl(device, 0xbe0c, argument)
            _, _, _, outcome, _, _, done, _ = struct.unpack_from("<2I2i4Q", argument)
            return ctypes.get_errno() if failed else 0, outcome, done
        content *= 80
        enclave = Enclave(content, size=1 << 20).initialize(key)
        for path, mode in [("mem", os.O_WRONLY), ("mem", os.O_PATH),
                           ("environ", 0), ("maps", 0), ("exe", 0)]:
            assert read(os.open(f"/proc/self/{path}", mode), enclave.data, 8) == (errno.EBADF, 1, 0)
        own = os.open("/proc/self/mem", os.O_RDONLY)
        assert read(own, enclave.data, 8, into=8)[0] == errno.EFAULT
        assert [read(own, enclave.data, size)[0] for size in (0, 2 << 20)] == [
            errno.EINVAL, errno.E2BIG]
        partial = 0
        for attempt in range(200):
            child = os.fork()
            if not child:
                os.sched_setaffinity(0, {1}); time.sleep(0.03); os._exit(0)
            os.sched_setaffinity(0, {0})
            memory, outcome = os.open(f"/proc/{child}/mem", os.O_RDONLY), 0
            while not outcome:
                ctypes.memset(buffer, 0, len(buffer))
                _, outcome, done = read(memory, enclave.data, len(content))
                assert buffer.raw == content[:done].ljust(len(buffer), b"\\0")
            assert outcome == 2
            os.wait()
            partial += done > 0
            if partial == 2: break
        assert partial
    """)
    assert journal.find("enclave.read", outcome="gone")


def test_registers_and_a_core_that_gdb_opens(run):
    journal = run("""
        content = struct.pack("<Q", 0x1122334455667788) + content[8:]
        enclave = Enclave(content).initialize(key)
        Enclave(content, debug=False).initialize(key)
        memory = os.open("/proc/self/mem", os.O_RDWR)
        resumer = ctypes.create_string_buffer(b"\\x90\\x0f\\x01\\xd7")
        def plant(ossa, cssa, nssa=2):
            os.pwrite(memory, struct.pack("<Q2I", ossa, cssa, nssa), enclave.base + 16)
        os.pwrite(memory, struct.pack("<23Q", *range(0x100, 0x117)), enclave.base + 3 * PAGE - 184)
        child = os.fork() or signal.raise_signal(signal.SIGSTOP)
        os.waitpid(child, os.WUNTRACED)
        def interrupt(tcs):
            # The CPU leaves an thread with ERESUME in RAX, its TCS in RBX, and RIP in RCX.
            registers = (ctypes.c_uint64 * 27)()
            assert not libc.ptrace(0x4206, child, 0, 0)
            os.waitpid(child, 0); libc.ptrace(12, child, 0, registers)
            registers[10], registers[5], registers[15] = 3, tcs, -1
            registers[16] = registers[11] = ctypes.addressof(resumer)
            assert not libc.ptrace(13, child, 0, registers) and not libc.ptrace(17, child, 0, 0)
        refused("not inside an enclave", "regs", child)
        interrupt(enclave.data); refused("not a TCS", "regs", child)
        interrupt(enclave.base); refused("no saved frame", "regs", child)
        plant(PAGE, 3); refused("frame 3 of 2", "regs", child)
        for ossa, cssa in (16 * PAGE, 1), (2 ** 64 - PAGE, 2), (PAGE + 8, 1), (PAGE, 2 ** 32 - 1):
            plant(ossa, cssa, cssa); refused("outside the enclave", "regs", child)
        plant(3 * PAGE, 1); refused("no page there", "regs", child)
        plant(PAGE, 2)
        print(hex(enclave.data), sgx("regs", child).stdout.decode())
        assert b"not a debug enclave" in sgx("dump", child, "-o", "core").stderr
        assert os.stat("core").st_mode & 0o777 == 0o600
        assert ") T " in open(f"/proc/{child}/stat").read()
        refused("maps no enclave", "dump", 1, "-o", "core")
        os.kill(child, signal.SIGKILL)
    """, shell='cp core image "$OUT"')
    data, *words = journal.job.read("stdout").split()
    registers = {name: int(value, 16) for name, value in zip(words[::2], words[1::2])}
    assert registers.items() >= {"rax": 0x100, "rcx": 0x101, "rbx": 0x103, "rsp": 0x104,
                                 "r15": 0x10f, "rip": 0x111, "gs_base": 0x116}.items()
    commands = [f"print/x *(long *){data}", "print/x $r12", "print/x $rip",
                f"dump memory back {data} {data}+12288"]
    printed = subprocess.check_output(
        ["gdb", "-nx", "-batch", "-c", "core", *(f"-ex={each}" for each in commands)],
        cwd=journal.job.folder, text=True)
    assert re.findall(r"\$\d = (\w+)", printed) == ["0x1122334455667788", "0x10c", "0x111"]
    back, image = ((journal.job.folder / name).read_bytes() for name in ("back", "image"))
    assert back[8:] == image[8:]


def test_full_table_is_counted_and_empties_again(run):
    journal = run("""
        files = [os.open("/dev/sgx_enclave", os.O_RDWR) for _ in range(515)]
        for fd in files: os.close(fd)
        Enclave(content).initialize(key)
    """)
    assert journal.lost() == 3 and journal.one("enclave.init")["enclave"]["svn"] == 3
