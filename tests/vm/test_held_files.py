# SPDX-License-Identifier: GPL-2.0
"""Tests that hashing a program keeps nothing busy, and that the program is hashed even so."""

import pytest

from journal import record

# `program NAME SIZE` makes a program that no other equals, and notes its hash.
PROGRAM = """
    program() {
        cp /bin/true $1; echo $1 >>$1; truncate -s $2 $1
        sha256sum <$1 | cut -d' ' -f1 >>"$OUT/hashes"
    }
"""
DISK = "modprobe loop; truncate -s 80M image; mkfs.ext4 -q image; mkdir disk"


def hashes(journal):
    return {r["file"].get("sha256") for r in journal.find("file.hash")}


def test_filesystem_is_free_at_once_whatever_the_recorder_does(guest):
    journal = record(guest, PROGRAM + """
        device=$(losetup -f --show image)
        blocks() { sync -f disk; stat -fc %f disk; }
        # ext4 has this folder until the filesystem is shut down.
        alive=/sys/fs/ext4/${device#/dev/}
        for state in running hashing stopped; do
            run() {
                [ $state != stopped ] || kill -STOP $recorder
                $1
                [ $state != hashing ] || { sleep 0.1; kill -STOP $recorder; }
            }
            mount $device disk; program disk/$state 3M; run disk/$state
            [ -e $alive ]; umount disk; [ ! -e $alive ]; kill -CONT $recorder

            mount $device disk; free=$(blocks)
            program disk/gone-$state 3M; run disk/gone-$state
            rm disk/gone-$state; mount -o remount,ro disk; [ $(blocks) = $free ]
            umount disk; kill -CONT $recorder
        done

        mount $device disk; mkdir disk/lower disk/upper disk/work merged
        mount -t overlay -o lowerdir=disk/lower,upperdir=disk/upper,workdir=disk/work none merged
        program merged/layered 3M; merged/layered; umount merged disk
        [ ! -e $alive ]

        unshare -m sh -ec 'mount $0 disk; disk/private' $device
        [ ! -e $alive ]
        losetup -d $device
    """, before=f"""{PROGRAM}{DISK}
        mount -o loop image disk; program disk/private 3M; umount disk""")
    expected = set(journal.job.read("hashes").split())
    assert len(expected) == 8 and expected <= hashes(journal)


def test_program_on_a_users_overlay_is_hashed(guest):
    journal = record(guest, """
        unshare -Urm sh -ec 'cd memory; mount -t overlay none merged \\
            -o userxattr,lowerdir=lower,upperdir=upper,workdir=work; merged/layered'
        umount memory
    """, before=PROGRAM + """
        mkdir memory; mount -t tmpfs none memory; (cd memory; mkdir lower upper work merged)
        program memory/lower/layered 1M
    """)
    assert journal.job.read("hashes").strip() in hashes(journal)


@pytest.mark.full
def test_program_too_large_to_copy_is_let_go(guest):
    journal = record(guest, """
        mount -o loop image disk; cp /bin/true disk/huge; truncate -s 900M disk/huge
        disk/huge; umount disk; [ -z "$(losetup -j image)" ]
    """, before=DISK)
    assert "sha256" not in journal.one("file.hash", file_size=900 << 20)["file"]
