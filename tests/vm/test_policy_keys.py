# SPDX-License-Identifier: GPL-2.0
"""Tests what each key of a policy removes, and what it must leave."""

import json

from journal import NOBODY, python, record


def created(journal):
    prefix = journal.path("")
    return {r["file"]["path"].removeprefix(prefix) for r in journal.find("file.create")
            if not r["file"]["path"].startswith(("/run", "/share"))}


def test_path_prefixes_match_whole_components_of_the_real_path(guest):
    journal = record(guest, """
        policy "exclude_path_prefixes: [$PWD/etc, $PWD/b/]" \\
            "always_include_path_prefixes: [$PWD/b/keep]"
        for name in etc/x etcetera/x b/x b/keep/x b/keeper/x to-etc/y etc/out/y b/../z; do
            echo >$name
        done
        cp /usr/bin/true b/program; b/program
        mv b/x moved-out; mv etc/x etc/renamed; rm etc/renamed
    """, before="""
        mkdir -p etc etcetera b/keep b/keeper; ln -s etc to-etc; ln -s ../etcetera etc/out
    """)
    assert created(journal) == {"etcetera/x", "b/keep/x", "etcetera/y", "z"}
    assert not journal.find(file="etc/x") and not journal.find(file="etc/renamed")
    assert journal.one("file.write", file="b/keep/x")
    assert journal.one("process.exec", file="b/program")
    assert journal.one("file.rename", file="moved-out")
    assert journal.lost() == 0


def test_open_file_is_judged_again_when_it_moves(guest):
    journal = record(guest, """
        policy "exclude_path_prefixes: [$PWD/hidden]"
        exec 4>hidden/folder/x; echo >&4; echo >&4
        mv hidden/folder shown; echo >&4
    """, before="mkdir -p hidden/folder")
    assert not journal.find(file="hidden/folder/x")
    assert journal.one("file.write", file="shown/x")


def test_thousands_of_rules(guest):
    journal = record(guest, """
        policy exclude_path_prefixes: "$(seq -f "- $PWD/d%g" 5000)"
        echo >d1/x; echo >d5000/x; echo >d5001/x; echo >d/x
    """, before="mkdir d d1 d5000 d5001")
    assert created(journal) == {"d5001/x", "d/x"}
    assert journal.one("sensor.policy")["truncated"]


def test_path_exclusions_hold_only_under_the_hosts_root_and_mounts(guest):
    journal = record(guest, f"""
        try() {{
            {NOBODY} unshare -rm sh -c "mount --bind real builds; echo >builds/$1-mounted"
            chroot jail /busybox touch "$PWD/builds/$1-jailed"
            echo >"builds/$1-host"; echo >"builds/tmpfs/$1-host"
        }}
        policy "exclude_path_prefixes: [$PWD/builds]"; try default
        policy "exclude_path_prefixes: [$PWD/builds]" "exclude_paths_in_all_mounts: true"; try all
    """, before="""
        mkdir -m 777 real builds builds/tmpfs; mount -t tmpfs tmpfs builds/tmpfs
        mkdir -p "jail/$PWD/builds"; cp /bin/busybox jail
    """)
    assert created(journal) == {"builds/default-mounted", "builds/default-jailed"}


def test_comms_and_uids_hide_files_but_not_processes(guest):
    journal = record(guest, f"""
        policy "exclude_comms: [cc1]" "exclude_uids: [65534]" \\
            "always_include_path_prefixes: [$PWD/keep]"
        ./cc1 by-comm keep/by-comm; ./cc1plus by-longer-comm
        {NOBODY} touch by-uid keep/by-uid
        {NOBODY} ./setuid by-setuid
        setpriv --reuid 65533 touch by-other-uid
    """, before="""
        chmod 777 .; mkdir -m 777 keep
        for name in cc1 cc1plus setuid; do cp /usr/bin/touch $name; done; chmod u+s setuid
    """)
    assert created(journal) == {"keep/by-comm", "by-longer-comm", "keep/by-uid", "by-setuid",
                                "by-other-uid"}
    for argv in ["./cc1", "by-comm", "keep/by-comm"], ["touch", "by-uid", "keep/by-uid"]:
        process = journal.one("process.exec", argv=argv)["process"]["id"]
        assert journal.one("process.exit", process_id=process)
    assert journal.find("credential.change", process_uid=65534)


def test_include_only_confines_one_event(guest):
    journal = record(guest, """
        policy "include_only: {file.open: [$PWD/in]}" "always_include_path_prefixes: [$PWD/keep]"
        cat in/x out/x keep/x
    """, before="mkdir in out keep; touch in/x out/x keep/x")
    assert [r["file"]["path"] for r in journal.find("file.open", process_comm="cat")] == [
        journal.path("in/x"), journal.path("keep/x")]
    assert journal.one("file.read", file="out/x")


def test_disabled_event_is_not_attached(guest):
    journal = record(guest, """
        attached() {
            cat /sys/kernel/tracing/enabled_functions |
                grep -cwE 'bpf_lsm_capable|security_capable|chmod_common' || true
        }
        attached
        policy "disable: [capability.use, file.chmod]"; attached
        policy "disable: [capability.use, file.chmod, file.open, access.denied]"; attached
        chown 1 x; chmod 600 x; cat x; echo >new
        policy; attached; chmod 644 x
    """, before="""
        touch x; mountpoint -q /sys/kernel/tracing || mount -t tracefs tracefs /sys/kernel/tracing
    """)
    # A refused chmod is seen at the same site as an allowed one.
    assert journal.job.read("stdout").split() == ["2", "1", "0", "2"]
    assert not journal.find("capability.use", process_comm="chown")
    assert not journal.find("file.open", file="x")
    assert journal.one("file.chmod", file="x")["file"]["mode"] == "0644"
    assert journal.one("file.chown", file="x") and journal.one("file.read", file="x")
    assert journal.one("file.create", file="new")


def test_cgroup_rules_go_by_path_and_cover_descendants(guest):
    journal = record(guest, """
        policy "cgroups: {include: [/web.slice], exclude: [/web.slice/quiet]}" \\
            "always_include_path_prefixes: [$PWD]"
        in_cgroup /web.slice touch first; rmdir /sys/fs/cgroup/web.slice
        in_cgroup /web.slice touch restarted
        in_cgroup /web.slice/a/b touch below
        in_cgroup /web.slice/quiet/c touch quiet
        in_cgroup /web.slices touch sibling; touch root
        policy "cgroups: {exclude: [/web.slice]}"
        in_cgroup /web.slice/a/b touch excluded; in_cgroup /web.slices touch rest
    """)
    assert created(journal) == {"first", "restarted", "below", "rest"}
    assert {r["argv"][1] for r in journal.find("process.exec", process_comm="touch")} == \
        created(journal)
    assert journal.find("sensor.policy", policy_action="apply")[1]


def test_sampling_keeps_its_share_and_counts_the_rest(guest):
    journal = record(guest, """
        provcap status --json >"$OUT/before"
        policy "sample: {file: 0.25, network: 0}" "always_include_path_prefixes: [$PWD/keep]"
        churn files 1000; churn connections 10; churn execs 10; (cd keep; churn files 100)
        provcap status --json >"$OUT/after"
    """, before="mkdir keep")
    unlinked = [r["file"]["path"] for r in journal.find("file.unlink", process_comm="churn")]
    always = sum("/keep/" in path for path in unlinked)
    # The margin is six standard deviations.
    assert always == 100 and abs(len(unlinked) - always - 250) < 83
    assert not journal.find("socket.accept")
    assert len(journal.find("process.exec", process_comm="exe")) == 10
    before, after = (json.loads(journal.job.read(name)) for name in ("before", "after"))
    assert after["events_sampled"] - before["events_sampled"] > 2000
    assert after["events_dropped"] == before["events_dropped"]


def test_arguments_are_capped_and_the_environment_is_asked_for(guest):
    journal = record(guest, """
        env -i WORD=hidden /bin/true default
        policy "argv_max_bytes: 16" "capture_env: true"
        env -i WORD=shown /bin/true short; env -i /bin/true 0123456789
        policy "argv_max_bytes: 32768"
        /bin/true "$(printf %020000d 0)"
    """)
    default, short, cut, long = journal.find("process.exec", process_comm="true")[-4:]
    assert "env" not in default and "env" not in long
    assert (short["argv"], short["env"]) == (["/bin/true", "short"], ["WORD=shown"])
    assert (cut["argv"], cut["truncated"]) == (["/bin/true", "012345"], True)
    assert "truncated" not in short and "truncated" not in long and len(long["argv"][1]) == 20000


def test_flow_cache_can_be_turned_off(guest):
    def write(name):
        return python(f"""
            with open("{name}", "wb", 0) as file:
                for _ in range(50): file.write(b"x")
        """)
    journal = record(guest, f'policy "flow_cache: false"\n{write("off")}policy\n{write("on")}')
    assert len(journal.find("file.write", file="off")) == 50
    assert len(journal.find("file.write", file="on")) == 1
