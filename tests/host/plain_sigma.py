# SPDX-License-Identifier: GPL-2.0
"""A second evaluator of Sigma, written from docs/rules.md to be plain and not fast.

It reads the JSON of `provcap export`, and turns each value into one of Python's regular
expressions and each condition into a Python expression.
"""
import fnmatch
import functools
import ipaddress
import operator
import posixpath
import re

CREATES = {"file.create", "file.rename", "file.link", "file.symlink", "file.mknod"}
CHANGES = {"file.chmod", "file.chown", "file.setxattr", "file.utime"}
CALLS = {"process.exec": "execve execveat", "file.mknod": "mknod mknodat",
         "file.chmod": "chmod fchmod fchmodat"}
OTHER_CALLS = CREATES | CHANGES | {
    "file.open", "file.unlink", "file.truncate", "file.mkdir", "file.rmdir", "socket.create",
    "socket.bind", "socket.listen", "socket.connect", "socket.fail", "socket.accept",
    "process.trace", "process.signal", "process.setns", "process.unshare", "process.chroot",
    "filesystem.mount", "filesystem.umount", "filesystem.pivot_root", "module.load",
    "module.unload", "clock.set", "access.denied"}
PATHS = {"Image", "ParentImage", "CurrentDirectory", "TargetFilename", "name", "exe"}
LINKS = {"/bin": "/usr/bin", "/sbin": "/usr/sbin", "/lib": "/usr/lib", "/var/run": "/run"}
READING = re.compile(r"attack\.(discovery|credential|collection|recon|exfil)")


def names_of(start):
    if not start:
        return []
    file = start["file"]
    names = [file["path"]]
    if start["type"] == "process.present":
        return names
    if "executed_as" in file:
        names.append(posixpath.normpath(posixpath.join(start.get("cwd", ""), file["executed_as"])))
    elif "script" not in start and len(start["process"]["comm"]) < 15:
        names.append(posixpath.join(posixpath.dirname(file["path"]), start["process"]["comm"]))
    return names + ([start["script"]["path"], start["argv"][0]] if "script" in start else [])


def paths_of(file, prefix=""):
    return [file[key] for key in (f"{prefix}path", f"{prefix}host_path") if key in file]


def audit_events(record, common):
    kind, file, process = record["type"], record.get("file", {}), record["process"]
    common = {**common, "exe": process["exe"], "comm": process["comm"], "euid": process["euid"],
              "SYSCALL": CALLS.get(kind, "").split(),
              **{f"a{number}": word for number, word in enumerate(record.get("argv", []))}}
    if kind == "process.exec":
        yield {**common, "type": "EXECVE"}
        yield {**common, "type": "PATH", "name": common["Image"], "nametype": "NORMAL"}
    if kind in {*CALLS, *OTHER_CALLS} and not file.get("mode", "").lstrip("0").startswith("14"):
        yield {**common, "type": "SYSCALL"}
    path = {**common, "type": "PATH", "name": paths_of(file)}
    if kind in CREATES | {"file.mkdir"}:
        yield {**path, "nametype": "CREATE"}
    if kind in ("file.unlink", "file.rmdir", "file.rename"):
        yield {**path, "nametype": "DELETE", "name": paths_of(file, "old_") or paths_of(file)}
    if kind in CHANGES | {"file.open", "access.denied"}:
        opens = record.get("operation", kind) in ("open", "file.open")
        yield {**path, "nametype": "NORMAL", "reads": opens and "w" not in record.get("access", "")}
    if kind == "file.rename" and (file["path"], process["comm"]) == ("/etc/passwd", "useradd"):
        yield {**common, "type": "ADD_USER"}


def connection(record):
    socket, ours = record["socket"], record["type"] != "socket.accept"
    event = {"Initiated": ours, "DestinationHostname": socket.get("domain", [])}
    for end, key in zip(("Source", "Destination"), ("local", "remote")[::1 if ours else -1]):
        host, _, event[f"{end}Port"] = socket.get(key, "").rpartition(":")
        event[f"{end}Ip"] = host.strip("[]")
    return event


def events_of(records):
    """Yields each record with a log source and an event from that."""
    starts = {}
    for record in records:
        kind, process = record["type"], record["process"]
        if kind == "process.exec" or (kind == "process.present" and process["id"] not in starts):
            starts[process["id"]] = record
        start = starts.get(process["id"], {})
        if kind == "process.fork":
            starts[record["child"]["id"]] = start
        parent = starts.get(process.get("parent", {}).get("id"), {})
        common = {
            "Image": names_of(start), "CommandLine": " ".join(start.get("argv", [])),
            "ParentImage": names_of(parent), "ParentCommandLine": " ".join(parent.get("argv", [])),
            "CurrentDirectory": start.get("cwd", []),
            "User": process.get("user", process["uid"] or "root"),
            "LogonId": process.get("login", process)["uid"],
            "": " ".join(record.get("argv", []))}
        if kind == "process.exec":
            yield record, "process_creation", common
        if kind in CREATES or (kind == "file.truncate" and not record["file"].get("size")):
            yield record, "file_event", {**common, "TargetFilename": paths_of(record["file"])}
        if (kind in ("socket.connect", "socket.accept", "socket.fail")
                and record["socket"]["protocol"] in ("tcp", "udp", "sctp", "icmp", "raw")):
            yield record, "network_connection", {**common, **connection(record)}
        for event in audit_events(record, common):
            yield record, "auditd", event


@functools.cache
def as_regex(value, modifiers):
    parts = re.findall(r"\\[*?\\]|\B[-/]\b|.", value, re.S)
    meanings = {"*": ".*", "?": "."}
    if "windash" in modifiers:
        meanings |= dict.fromkeys("-/", "[-/–—―]")
    return re.compile(
        (".*" if {"contains", "endswith"} & set(modifiers) else "")
        + "".join(meanings.get(part, re.escape(part[-1])) for part in parts)
        + (".*" if {"contains", "startswith"} & set(modifiers) else ""), re.S | re.I)


def value_matches(field, modifiers, wanted, actual):
    if "re" in modifiers:
        return re.search(wanted, actual)
    if "cidr" in modifiers:
        return ipaddress.ip_address(actual) in ipaddress.ip_network(wanted)
    for name, compare in ("gte", operator.ge), ("lte", operator.le):
        if name in modifiers:
            return compare(float(actual), float(wanted))
    forms = [wanted] + [real + wanted.removeprefix(link) for link, real in LINKS.items()
                        if field in PATHS and f"{wanted}/".startswith(f"{link}/")]
    return any(as_regex(form, modifiers).fullmatch(actual) for form in forms)


def listed(value):
    return value if isinstance(value, list) else [value]


def item_holds(key, values, event):
    field, *modifiers = key.split("|")
    actual = listed(event.get(field, []))
    if "exists" in modifiers:
        return bool(actual) == values
    modifiers = (*modifiers, "contains") if not field else tuple(modifiers)
    return (all if "all" in modifiers else any)(
        any(value_matches(field, modifiers, str(value), str(each)) for each in actual)
        for value in listed(values))


def search_holds(search, event):
    return any(all(item_holds(*item, event) for item in part.items())
               if isinstance(part, dict) else item_holds("", part, event)
               for part in listed(search))


def compile_condition(detection):
    def expand(match):
        if not match[1]:
            return match[0] if match[0] in ("and", "or", "not") else f"holds({match[0]!r})"
        names = fnmatch.filter(set(detection) - {"condition"}, match[2].replace("them", "[!_]*"))
        return f"{'all' if match[1] == 'all' else 'any'}(map(holds, {names}))"

    return compile(" or ".join(re.sub(r"(1|all) of ([\w*]+)|[\w-]+", expand, each)
                               for each in listed(detection["condition"])), "condition", "eval")


def matches(rules, records):
    """Returns the id of each rule with the sequence number of each record that it matches."""
    found, events = set(), list(events_of(records))
    for rule in rules:
        detection, source = rule["detection"], rule["logsource"]
        condition = compile_condition(detection)
        tactics = [tag for tag in rule.get("tags", []) if re.match(r"attack\.[a-z]{2}", tag)]
        takes_reads = not tactics or any(map(READING.match, tactics))
        for record, name, event in events:
            if (name == source.get("category", source.get("service"))
                    and (takes_reads or not event.get("reads"))
                    and eval(condition,
                             {"holds": lambda name: search_holds(detection[name], event)})):
                found.add((rule["id"], record["seq"]))
    return found
