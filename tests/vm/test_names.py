# SPDX-License-Identifier: GPL-2.0
"""Tests that the name in a record is the true one, however the file was reached or spelt."""

import base64
import json

import pytest

from journal import provcap, python, record

pytestmark = pytest.mark.portable


@pytest.mark.smoke
def test_overlay_has_one_record_an_action_and_lineage_survives_copy_up(guest):
    journal = record(guest, """
        inside() { chroot merged /busybox "$@"; }
        inside cat /file; inside sh -c 'echo more >>/file'
        inside mv /file /renamed; inside cp /renamed /copy; inside rm /renamed
        inside mv /other /moved; cat upper/copy >out
    """, before="""
        mkdir lower upper work merged; cp /bin/busybox lower
        echo | tee lower/file lower/other
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
    """)
    story = [(r["type"], r["file"]["path"]) for r in journal.records
             if r.get("file", {}).get("path") in ("/file", "/renamed")]
    assert story == [
        ("file.open", "/file"), ("file.read", "/file"),
        ("file.open", "/file"), ("file.write", "/file"), ("file.rename", "/renamed"),
        ("file.open", "/renamed"), ("file.read", "/renamed"), ("file.unlink", "/renamed")]
    assert not [r for r in journal.find(process_comm="busybox")
                if "/upper" in json.dumps(r) or "/work/" in json.dumps(r)]

    lower = journal.one("file.read", file="/file")["file"]["id"]
    assert lower in {node["id"] for node in journal.backward("out").nodes}
    written, moved = journal.find("file.copy_up")
    assert written["source"]["id"] == lower
    # The lower file, which other overlays may share, was not touched.
    assert journal.one("file.rename", file="/moved")["file"]["id"] == moved["file"]["id"]


def test_symlink_and_dots_give_the_real_path(guest):
    journal = record(guest, "cat real/file; cat link/../real/./file",
                     before="mkdir -p real other; echo >real/file; ln -s other link")
    first, second = journal.find("file.read", file="real/file")
    assert first["file"] == second["file"]


def test_long_paths_are_whole_up_to_the_limit_and_flagged_beyond(guest):
    journal = record(guest, python("""
        import os
        path = os.getcwd()
        for size in 300, 4000, 4095, 5000:
            while size - len(path) > 80:
                os.mkdir("d" * 50)
                os.chdir("d" * 50)
                path += "/" + "d" * 50
            name = str(size).rjust(size - len(path) - 1, "f")
            open(name, "w").close()
            print(f"{path}/{name}")
    """))
    *whole, long = journal.job.read("stdout").split()
    *records, cut = journal.find("file.create", process_comm="python3")
    assert [len(path) for path in whole] == [300, 4000, 4095]
    assert [(r["file"]["path"], r.get("truncated")) for r in records] == [
        (path, None) for path in whole]
    assert cut["truncated"] and len(cut["file"]["path"]) > 4000
    assert long.endswith(cut["file"]["path"])


def test_second_mount_and_bind_mount(guest):
    journal = record(guest, """
        for top in second bound; do echo >$top/a; mv $top/a $top/b; cat second/b; rm $top/b; done
        umount bound second
    """, before="mkdir second bound; mount -t tmpfs t second; mount --bind second bound")
    for top in ("second", "bound"):
        node = journal.one("file.create", file=f"{top}/a")["file"]["id"]
        assert journal.one("file.rename", file=f"{top}/b", file_id=node)
        assert journal.one("file.read", file="second/b", file_id=node)
        assert journal.one("file.unlink", file=f"{top}/b", file_id=node)


def test_exec_from_memfd_deleted_file_and_lookalike(guest):
    journal = record(guest, python("""
        import os
        program = open("/bin/true", "rb").read()
        for kind, name in enumerate([None, "x", "x (deleted)"]):
            fd = os.open(name, os.O_WRONLY | os.O_CREAT, 0o700) if name else os.memfd_create("x")
            if not os.fork():
                os.write(fd, program + open(f"source-{kind}", "rb").read())
                os._exit(0)
            os.wait()
            readable = os.open(f"/proc/self/fd/{fd}", os.O_RDONLY)
            os.close(fd)
            if name == "x":
                os.unlink(name)
            if not os.fork():
                os.execve(readable, [f"kind-{kind}"], {})
            assert os.wait()[1] == 0
    """), before="for kind in 0 1 2; do echo $kind >source-$kind; done")
    runs = [journal.one("process.exec", argv=[f"kind-{kind}"]) for kind in range(3)]
    assert [(r["file"]["path"], r["file"].get("deleted")) for r in runs] == [
        ("/memfd:x", True), (journal.path("x"), True), (journal.path("x (deleted)"), None)]
    for kind, run in enumerate(runs):
        names = journal.backward(f"id:{run['process']['id']}").names
        assert {name for name in names if "/source-" in name} == {journal.path(f"source-{kind}")}


def test_hostile_bytes_stay_text_and_can_be_recovered(guest):
    hostile = b'\xff\xfe\n"q\'\\\x1b[31m\xc2\x9b' + "日本語".encode()
    journal = record(guest, python(f"""
        import os
        name = {hostile!r}
        os.symlink("/bin/cp", name[:12])
        open(name, "w").write("text")
        os.execv(b"./" + name[:12], [b"cp", name, "out"])
    """))
    run = journal.one("process.exec", file="/usr/bin/cp", process_pid=journal.one(
        "file.symlink")["process"]["pid"])
    assert base64.b64decode(run["argv_base64"]) == b"cp\0" + hostile + b"\0out\0"
    assert base64.b64decode(run["process"]["comm_base64"]) == hostile[:12]
    path = journal.path("").encode() + hostile
    assert any(base64.b64decode(node.get("name_base64", "")) == path
               for node in journal.backward("out").nodes)

    text = provcap("export", journal.folder).stdout
    tree = provcap("trace", journal.folder, "--backward", journal.path("out")).stdout
    assert len(text.splitlines()) == len(journal.records)
    assert path in text.encode().decode("unicode_escape").encode("latin-1")
    assert "日本語" in tree
    assert all(line.isprintable() for line in (text + tree).split("\n"))


def test_name_rewritten_during_the_call_is_never_recorded_falsely(guest):
    journal = record(guest, 'rewriter >"$OUT/truth"', before="printf a >file-a; printf b >file-b")
    truth = [line.split() for line in journal.job.read("truth").splitlines()]

    def names(kind):
        return [r["file"]["path"].rpartition("/")[2]
                for r in journal.find(kind, process_comm="rewriter")]

    hosts = [r["socket"]["remote"].split(":")[0] for r in journal.find("socket.connect")]
    for recorded, real in zip([names("file.open"), names("file.mkdir"), hosts], zip(*truth)):
        assert recorded == list(real) and len(set(real)) == 2
