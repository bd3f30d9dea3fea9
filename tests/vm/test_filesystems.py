# SPDX-License-Identifier: GPL-2.0
"""Tests that a file is one node, and only one, by the same steps on each kind of filesystem."""

import pytest

from journal import Journal, provcap, record

SOURCE = ". /usr/local/bin/filesystems\n"
EXACT, INFERRED, NEW = "exact", "inferred", "new"
STEPS = ["reuse", "rename", "link", "eviction", "remount", "reboot", "clone"]

# How the file that is read after each step is joined to what it was before. NEW means that it
# is not, and None that the filesystem has no such step. docs/filesystems.md has this table.
TABLE = {
    "ext4": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, INFERRED],
    "xfs": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, INFERRED],
    "f2fs": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, INFERRED],
    "btrfs": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, INFERRED],
    "tmpfs": [NEW, EXACT, EXACT, EXACT, None, None, None],
    "overlay": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, None],
    "squashfs": [None, None, None, EXACT, INFERRED, INFERRED, NEW],
    "vfat": [NEW, EXACT, None, INFERRED, INFERRED, INFERRED, NEW],
    "exfat": [NEW, EXACT, None, INFERRED, INFERRED, INFERRED, NEW],
    "fuse": [NEW, EXACT, EXACT, EXACT, INFERRED, INFERRED, None],
    "nfs3": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, None],
    "nfs4": [NEW, EXACT, EXACT, EXACT, EXACT, EXACT, None],
    "smb": [NEW, EXACT, EXACT, EXACT, INFERRED, INFERRED, None],
}
# Each step ends with a copy of the file to $f/STEP.out. The filesystem is $f, mounted at $m.
SCRIPTS = {
    "reuse": """
        copy secret $m/old; rm $m/old; copy public $m/new; copy $m/new $f/reuse.out
        (echo >$m/first; rm $m/first; echo >$m/second)
    """,
    "rename": """
        mkdir $m/folder; copy secret $m/folder/early; mv $m/folder/early $m/folder/file
        mv $m/folder $m/moved; copy $m/moved/file $f/rename.out
    """,
    "link": "copy secret $m/one; ln $m/one $m/two; rm $m/one; copy $m/two $f/link.out",
    "eviction": "copy $m/moved/file $f/eviction.out",
    "remount": "umount $m; mount_volume $f; copy $m/moved/file $f/remount.out",
    "reboot": "copy $m/moved/file $f/reboot.out",
    "clone": """
        umount $m; cp --sparse=always $f/image $f/clone; mkdir $f/beside
        mount_volume $f; mount_volume $f clone beside
        [ $f = squashfs ] || copy later $m/moved/file
        copy $f/beside/moved/file $f/clone.out
        umount $m; copy $f/beside/moved/file $f/alone.out; umount $f/beside; mount_volume $f
    """,
}
EXPECTED_LOG = "FAT-fs|exFAT|XFS|NFSD|nfsd|CIFS|ksmbd|overlayfs|BTRFS|F2FS|lockd|svc:"


def expected(kinds, steps, series):
    table = {(kind, step): result for kind in kinds for step, result in zip(STEPS, TABLE[kind])
             if result and step in steps}
    if series.split("-")[0] == "6.1":
        # btrfs refuses to mount a clone beside its original before Linux 6.7.
        table.pop(("btrfs", "clone"), None)
    return table


def for_each(kinds, script):
    return f"for f in {' '.join(kinds)}; do m=$f/mounted\n{script}\ndone\n"


def run_steps(table, *steps):
    return "".join(for_each([kind for kind, each in table if each == step], SCRIPTS[step])
                   for step in steps)


def first_job(kinds, table):
    return (for_each(kinds, "[ $f != squashfs ] || copy $m/moved/file $f/first.out")
            + run_steps(table, "reuse", "rename", "link") + "evict\n"
            + run_steps(table, "eviction", "remount"))


def prepare(kinds):
    return (SOURCE + "echo s >secret; echo p >public; echo l >later\n"
            + for_each(kinds, "make_volume $f; mount_volume $f"))


def how_joined(trace, origin):
    """Says whether `origin` is in a backward trace, and whether only by an inferred edge."""
    reached, size = {trace.nodes[0]["id"]}, 0
    while size != len(reached):
        size = len(reached)
        reached |= {edge["from"] for edge in trace.edges
                    if edge["to"] in reached and not edge.get("inferred")}
    return (EXACT if origin in reached else
            INFERRED if origin in {node["id"] for node in trace.nodes} else NEW)


def check(journal, table):
    found = {}
    for kind, step in table:
        origin = "squashfs/mounted/moved/file" if kind == "squashfs" else "secret"
        trace = journal.backward(f"{kind}/{step}.out")
        first_read = journal.find("file.read", file=origin)[0]
        found[kind, step] = how_joined(trace, first_read["file"]["id"])
        if step == "reuse":
            assert journal.path("public") in trace, kind
            # The flow cache has not taken the second file for the first.
            assert journal.find("file.write", file=f"{kind}/mounted/second"), kind
        if step == "clone":
            assert journal.path("later") not in trace, kind
            assert journal.path("later") not in journal.backward(f"{kind}/alone.out"), kind
        if step == "remount":
            # The path names the file under all its identities.
            readers = journal.forward(f"{kind}/mounted/moved/file")
            assert journal.path(f"{kind}/eviction.out") in readers, kind
    assert found == table


@pytest.mark.drivers
def test_common_filesystems(guest, series):
    kinds = ["ext4", "btrfs", "vfat", "fuse"]
    table = expected(kinds, set(STEPS) - {"reboot"}, series)
    journal = record(guest, first_job(kinds, table) + run_steps(table, "clone")
                     + for_each(kinds, "umount $m"), before=prepare(kinds),
                     expected_log=EXPECTED_LOG, seconds=400)
    check(journal, table)
    text = provcap("trace", journal.folder, "--backward", journal.path("vfat/eviction.out")).stdout
    assert f"inferred to be the same file as {journal.path('vfat/mounted/moved/file')}\n" in text
    text = provcap("trace", journal.folder, "--backward", journal.path("vfat/clone.out")).stdout
    assert "beside/moved/file (no lasting identity" in text


@pytest.mark.full
@pytest.mark.parametrize("kinds", [
    ["ext4", "xfs", "f2fs", "btrfs"], ["tmpfs", "overlay", "squashfs", "vfat", "exfat", "fuse"],
    ["nfs3", "nfs4", "smb"]], ids=["disk", "other", "network"])
@pytest.mark.drivers
def test_every_filesystem_across_a_reboot(own_guest, series, kinds):
    guest = own_guest()
    table = expected(kinds, STEPS, series)
    lasting = [kind for kind in kinds if (kind, "reboot") in table]
    first = guest.run(
        prepare(kinds) + "load; start_recorder\n" + first_job(kinds, table)
        + for_each(kinds, "umount $m")
        + "kill $recorder; wait $recorder; recorder=; cp -r /run/journal kept; sync",
        expected_log=EXPECTED_LOG, seconds=600)
    guest.boot()
    # The filesystems come back in the opposite order, and so on other devices.
    second = guest.run(
        f"cd {first.cwd}\n{SOURCE}" + for_each(lasting[::-1], "mount_volume $f")
        + "load; cp -r kept /run/journal; start_recorder\n" + run_steps(table, "reboot", "clone")
        + "stop_recorder\n" + for_each(lasting, "umount $m"),
        expected_log=EXPECTED_LOG, seconds=600)
    journal = Journal(second)
    journal.job = first
    check(journal, table)


@pytest.mark.drivers
def test_btrfs_subvolumes_and_snapshots_have_their_own_files(guest):
    journal = record(guest, """
        copy public $m/a/file; copy secret $m/b/file; copy $m/a/file a.out
        stat -c %i $m/a/file $m/b/file
        btrfs -q subvolume snapshot $m/b $m/snapshot; sleep 0.2
        copy later $m/b/file; copy $m/snapshot/file snapshot.out
        copy public $m/snapshot/file; copy $m/b/file b.out; umount $m
    """, before=prepare(["btrfs"]) + """
        btrfs -q subvolume create $m/a; btrfs -q subvolume create $m/b
    """, expected_log=EXPECTED_LOG)
    assert len(set(journal.job.read("stdout").split())) == 1
    sources = {journal.path(name): name for name in ("secret", "public", "later")}
    assert {name: {sources[each] for each in journal.backward(f"{name}.out").names & set(sources)}
            for name in ("a", "snapshot", "b")} == {
        "a": {"public"}, "snapshot": {"secret"}, "b": {"secret", "later"}}


@pytest.mark.full
@pytest.mark.drivers
def test_file_deleted_while_open_on_nfs_keeps_its_name(own_guest):
    journal = record(own_guest(), """
        copy secret $m/file; exec 4<$m/file; rm $m/file; ls -A $m; cat <&4 >out; exec 4<&-
        mkdir $m/bin; cp /bin/true $m/bin; kill -STOP $recorder; $m/bin/true
        rm -r $m/bin; kill -CONT $recorder
        copy secret $m/reused; rm $f/image/reused; copy public $f/image/reused
        umount $m; mount_volume $f; copy $m/reused reused.out; umount $m
    """, before=prepare(["nfs4"]), expected_log=EXPECTED_LOG)
    assert journal.job.read("stdout").startswith(".nfs")
    assert journal.one("file.unlink", file="nfs4/mounted/file")
    trace = journal.backward("out")
    assert {journal.path("secret"), journal.path("nfs4/mounted/file")} <= trace.names
    assert journal.path("secret") not in journal.backward("reused.out")


def test_fuse_passthrough_reaches_the_real_file(guest, series):
    if series.split("-")[0] == "6.1":
        pytest.skip("FUSE passthrough came with Linux 6.9")
    journal = record(guest, """
        copy secret mounted/file; copy real real.out
        copy public real; copy mounted/file fuse.out; umount mounted
    """, before=SOURCE + """
        modprobe fuse; mkdir mounted; echo s >secret; echo p >public; echo r >real
        daemon python3 -IS /usr/local/bin/passfs.py real mounted; await test -e mounted/file
    """)
    assert journal.path("secret") in journal.backward("real.out")
    assert journal.path("public") in journal.backward("fuse.out")
    assert journal.path("real") in journal.backward("mounted/file")


COPY_UP = """
    mkdir lower upper work merged; echo word >lower/file
    mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
"""


def check_copy_up(journal):
    copy_up = journal.one("file.copy_up")
    assert copy_up["file"]["id"] == journal.one("file.write", file="merged/file")["file"]["id"]
    assert not journal.find("file.read", file_id=copy_up["source"]["id"])


def test_copy_up_from_a_layer_that_is_an_overlay(guest):
    check_copy_up(record(guest, "echo more >>merged/file; umount merged lower", before="""
        mkdir lower upper work merged base empty; echo word >base/file
        mount -t overlay -o lowerdir=base:empty overlay lower
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay merged
    """, expected_log="overlayfs"))


@pytest.mark.full
@pytest.mark.drivers
def test_copy_up_under_selinux(own_guest):
    guest = own_guest(boot_options="lsm=capability,selinux,bpf selinux=1")
    check_copy_up(record(guest, "echo more >>merged/file",
                         before="grep -q selinux /sys/kernel/security/lsm" + COPY_UP))
