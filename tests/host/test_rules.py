# SPDX-License-Identifier: GPL-2.0
"""The language of rules: what each form matches, and how a rule that cannot be used is named."""
import base64
import json
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

import plain_sigma
from alerts import JOURNALS, detect, names, rule, save
from journal import provcap
from machine import TOP
from story import Process, Story

OWN = Path(__file__).parent / "rules"
PUBLISHED = TOP.parent / "shared/sigma"
needs_published = pytest.mark.skipif(not PUBLISHED.exists(),
                                     reason="SigmaHQ's rules are not beside the checkout")


def journal_of(folder, *commands):
    story = Story(folder / "journal")
    for pid, command in enumerate(commands, 2):
        story.run(pid, "/usr/bin/tool", [command])
    return story.save()


def encoded(text, encoding="utf-8"):
    return base64.b64encode(text.encode(encoding)).decode()


# A line of a search, the command lines that it matches, and some that it does not.
FORMS = [
    ("CommandLine: ab", ["ab", "AB"], ["abc", "cab"]),
    ("CommandLine|cased: Ab", ["Ab"], ["ab"]),
    ("CommandLine: éa", ["ÉA"], ["ea"]),
    ("CommandLine: 'a?c'", ["abc", "aéc"], ["ac", "abbc"]),
    ("CommandLine: 'a*b*c'", ["abc", "a\nbbcbc"], ["acb", "abcd"]),
    (r"CommandLine: 'a\*\?'", ["a*?"], ["abc", r"a\*\?"]),
    (r"CommandLine: 'a\b\\c'", [r"a\b\c"], [r"a\b\\c"]),
    (r"CommandLine: 'a\\*'", [r"a\bc"], ["a*"]),
    (r"CommandLine: 'a\\\*'", [r"a\*"], [r"a\b"]),
    (r"CommandLine|startswith: 'a\'", [r"a\b"], ["a*"]),
    ("CommandLine|endswith: [a, 'b?']", ["xa", "xbc"], ["ax", "b"]),
    ("CommandLine|contains|all: [a, b]", ["ba"], ["a", "b"]),
    ("CommandLine|neq: [a, b]", ["c"], ["a", "b"]),
    ("CommandLine: 'null'", ["null"], [""]),
    ("CommandLine: ''", [""], ["a"]),
    ("CommandLine|re: 'a.b$'", ["xa-b"], ["A-B", "a\nb", "a-b\nc"]),
    ("CommandLine|re|i|s|m: '^a.b$'", ["x\nA\nB\ny"], ["xa-b"]),
    ("CommandLine|windash|contains: ' -f a-b'", [" /f a-b", " —f a-b"], [" -f a/b", " f a-b"]),
    ("CommandLine|base64: abcd", [encoded("abcd")], ["abcd"]),
    ("CommandLine|base64offset|contains: /bin/sh",
     [encoded(each) for each in ("/bin/sh -i", "x/bin/sh", "xy/bin/sh;")], [encoded("/bin/ls")]),
    ("CommandLine|wide|base64offset|contains: ping", [encoded("a ping b", "utf-16le")],
     [encoded("a ping b")]),
    ("CommandLine|utf16be|base64: ping", [encoded("ping", "utf-16be")], ["ping"]),
    ("CommandLine|utf16|base64: ping", [encoded("\ufeffping", "utf-16le")], ["ping"]),
    ("CommandLine|cidr: ['10.0.0.0/8', 'fe80::/10']", ["10.1.2.3", "fe80::1"], ["11.0.0.1", "x"]),
    ("CommandLine|gt: 9", ["10"], ["9", "x"]),
    ("CommandLine|lte: 9", ["9", "-1"], ["10"]),
    ("CommandLine|fieldref: Image", ["/usr/bin/TOOL"], ["tool"]),
    ("CommandLine|fieldref|contains: Computer", ["a story"], ["tale"]),
    ("CommandLine|expand: '\\%%Pets%s'", ["%cats", "%dogs"], ["cats", "%%Pets%s"]),
    ("CommandLine: '%Pets%'", ["%Pets%"], ["cat"]),
    ("'|all': [ab, cd]", ["xcdxabx"], ["ab"]),
    ("CommandLine: a, ParentImage: null, Image|exists: true, UtcTime|hour: 12", ["a"], ["b"]),
    ("CommandLine: a, ParentImage|exists: true", [], ["a"]),
    ("CommandLine: a, UtcTime|month|gt: 1", [], ["a"]),
]


@pytest.mark.parametrize("line, matching, others", FORMS)
def test_form_matches_what_the_specification_says(tmp_path, line, matching, others):
    rules = save(tmp_path, "placeholders: {Pets: [cat, 'd?g']}\n", rule(f"{{{line}}}"))
    alerts = detect(journal_of(tmp_path, *matching, *others), "--rules", rules, "--all")
    assert [alert["record"]["argv"][0] for alert in alerts] == matching


@pytest.mark.parametrize("condition, matching", [
    ("a or b and c", "a ab abc ac bc"), ("(a or b) and c", "abc ac bc"),
    ("not a and b", "b bc"), ("NOT (a AND b) and not not c", "ac bc c"),
    ("1 of them", "a ab abc ac b bc"), ("all of them", "ab abc"), ("2 of *", "ab abc ac bc"),
    ("all of *c and not 1 of a*", "bc c"), ("[a and b, b and c]", "ab abc bc")])
def test_conditions(tmp_path, condition, matching):
    rules = save(tmp_path, "title: t\nlogsource: {category: process_creation}\ndetection:\n",
                 "  a: [a]\n  b: [b]\n  _c: [c]\n  condition: ",
                 re.sub(r"(?<![\w*])c\b", "_c", condition))
    alerts = detect(journal_of(tmp_path, *"a ab abc ac b bc c".split()), "--rules", rules)
    assert " ".join(alert["record"]["argv"][0] for alert in alerts) == matching


def test_program_is_known_by_each_of_its_names(tmp_path):
    story = Story(tmp_path / "journal")
    story.run(2, "/usr/bin/dash", ["sh"], executed_as="/bin/sh")
    story.run(3, "/usr/bin/dash", ["sh"])
    story.run(4, "/usr/bin/dash", ["/bin/sh", "./job"], script=bytes(32), script_path="/opt/job",
              executed_as="./link", cwd="/srv")
    story.run(5, "/usr/bin/evil", ["/bin/sh"], executed_as="/usr/bin/evil")
    paths = ["/bin/sh", "/bin/dash", "/opt/job", "/srv/link"]
    rules = save(tmp_path, *(rule(f"{{Image: {path}}}", path) for path in paths))
    alerts = detect(story.save(), "--rules", rules, "--all")
    assert {(name, alert["record"]["process"]["pid"]) for name, alert in zip(names(alerts), alerts)
            } == {*((path, pid) for path in paths[:2] for pid in (2, 3, 4)),
                  ("/opt/job", 4), ("/srv/link", 4)}


def test_reading_a_file_matches_only_audit_rules_about_reading(tmp_path):
    story = Story(tmp_path / "journal")
    who = story.run(2, "/usr/bin/cat", ["cat"])
    for access in "r", "w":
        story.on_file("file.open", who, "/run/x", access=access)
    rules = save(tmp_path, *(
        rule("{type: PATH, name: /var/run/x}", tactic, "service: auditd")
        + f"tags: [attack.{tactic}]\n" for tactic in ("discovery", "persistence")))
    alerts = detect(story.save(), "--rules", rules, "--all")
    assert sorted(zip(names(alerts), (alert["record"]["access"] for alert in alerts))) == [
        ("discovery", "r"), ("discovery", "w"), ("persistence", "w")]


def compare_evaluators(journal, folder, rules):
    records = [json.loads(line)
               for line in provcap("export", journal, "-f", "json").stdout.splitlines()]
    found = {(alert["rule"]["id"], alert["record"]["seq"])
             for alert in detect(journal, "--rules", folder, "--all")}
    assert found == plain_sigma.matches(rules, records)
    return found


def test_own_rules_agree_with_a_plain_evaluator():
    rules = list(yaml.safe_load_all((OWN / "events.yml").read_text()))
    found = {name for journal in ("logins", "package", "threads")
             for name, _ in compare_evaluators(JOURNALS / journal, OWN / "events.yml", rules)}
    assert found == {each["id"] for each in rules}


@needs_published
@pytest.mark.heavy
@pytest.mark.parametrize("journal", [JOURNALS / "logins", JOURNALS / "package",
                                     PUBLISHED.parent / "server/journal"], ids=lambda p: p.name)
def test_published_rules_agree_with_a_plain_evaluator(journal, report):
    refused = re.findall(r"^(\S+?):\d+: ",
                         provcap("detect", "--check", "--rules", PUBLISHED, status=1).stdout, re.M)
    assert len(refused) <= 8 and all("/auditd/" in path for path in refused)
    rules = [yaml.safe_load(path.read_text()) for path in PUBLISHED.rglob("*.yml")
             if str(path) not in refused]
    found = compare_evaluators(journal, PUBLISHED, rules)
    assert len(rules) >= 180 and len(found) > 20
    report(f"{len(found)} matches of {len({name for name, _ in found})} rules")


def aim_at(detection, choices):
    """Returns a command that is put together from the values of some of the searches."""
    words = {"Image": [], "ParentImage": [], "CommandLine": []}
    for name, search in detection.items():
        part = choices.choice(plain_sigma.listed(search))
        if isinstance(part, dict) and choices.random() < (0.3 if "filter" in name else 0.9):
            for key, values in part.items():
                values = [str(each) for each in plain_sigma.listed(values)]
                words.get(key.split("|")[0], []).extend(
                    values if key.endswith("|all") else [choices.choice(values)])
    return ["/usr" + "".join(words[key][:1]) for key in ("ParentImage", "Image")], words


@needs_published
@pytest.mark.heavy
def test_commands_aimed_at_each_published_rule_agree_too(tmp_path, report):
    rules = [yaml.safe_load(path.read_text())
             for path in sorted(PUBLISHED.glob("process_creation/*.yml"))]
    story, choices = Story(tmp_path / "journal"), random.Random(1)
    for number, each in enumerate(rules * 4, 1):
        (parent, program), words = aim_at(each["detection"], choices)
        story.fork(story.run(2 * number, parent, ["parent"], executed_as=parent), 2 * number + 1)
        story.on_file("process.exec", Process(2 * number + 1, execs=2), program,
                      argv=words["CommandLine"] or ["none"], executed_as=program)
    found = compare_evaluators(story.save(), PUBLISHED / "process_creation", rules)
    assert len({name for name, _ in found}) > 100
    report(f"{len(found)} matches of {len({name for name, _ in found})} rules")


def test_correlations(tmp_path):
    story = Story(tmp_path / "journal")
    # Each user tries one case, and the last record ends all windows.
    steps = [(1, 0, "id"), (1, 10, "id"), (1, 20, "id"), (1, 30, "curl"),
             (2, 100, "id"), (2, 150, "id"), (2, 200, "id"),
             (3, 300, "curl"), (3, 310, "id"), (3, 320, "who"), (3, 330, "id"),
             (4, 400, "id"), (5, 410, "curl"), (4, 470, "curl"), (6, 900, "true")]
    for pid, (uid, story.time, name) in enumerate(steps, 2):
        story.on_file("process.exec", replace(story.fork(story.run(1, "/init", ["init"]), pid),
                                              uid=uid, execs=2, comm=name),
                      f"/usr/bin/{name}", argv=[name])
    alerts = detect(story.save(), "--rules", OWN / "correlations.yml", "--all")
    assert sorted((alert["record"]["process"]["uid"], name)
                  for name, alert in zip(names(alerts), alerts)) == [
        (1, "looks and then a fetch"), (1, "together"), (2, "one look alone"),
        (3, "together"), (3, "two tools"), (4, "one look alone")]


@pytest.mark.parametrize("condition", ["noise", "not noise"])
@pytest.mark.parametrize("named", ["[one]", "any"])
def test_filter_is_an_exception_in_either_spelling(tmp_path, condition, named):
    rules = save(tmp_path, rule("[x]", "one"), rule("[x]", "two"), f"""---
        title: Quiet
        logsource: {{product: linux}}
        filter: {{rules: {named}, noise: {{CommandLine: x1}}, condition: {condition}}}
    """.replace("---\n", "---\n\n"))
    alerts = detect(journal_of(tmp_path, "x1", "x2"), "--rules", rules)
    assert sorted(zip(names(alerts), (alert["record"]["argv"][0] for alert in alerts))) == [
        ("one", "x2"), *[("two", "x1")] * (named != "any"), ("two", "x2")]


def correlation(text):
    return rule("[x]", "base") + f"---\ntitle: c\nname: c\ncorrelation: {{timespan: 1m, {text}}}\n"


@pytest.mark.parametrize("text, line, cause", [
    (rule("{Hashes: x}"), 6, "no field 'Hashes'"),
    (rule("{Image|endwith: x}"), 6, "modifier 'endwith' is not known"),
    (rule("{Image|re|contains: x}"), 6, "cannot go with"),
    (rule("{Image|re: '('}"), 6, "regular expression is wrong"),
    (rule("{Image|cidr: 10.0.0.0/33}"), 6, "not a network"),
    (rule("{Image|gt: many}"), 6, "not a number"),
    (rule("{Image|base64: 'a*'}"), 6, "wildcard"),
    (rule("{Image|wide: a}"), 6, "must follow"),
    (rule("{Image|expand: '%None%'}"), 6, "placeholder %None%"),
    (rule("\n    Image|contains: #!"), 7, "in quotes"),
    (rule("{Image: []}"), 6, "takes a value"),
    (rule("{Image: a, Image: b}"), 6, "given twice"),
    (rule(""), 6, "search is empty"),
    (rule("[x]", condition="search and other"), 7, "'other', which is no search"),
    (rule("[x]", condition="1 of filter*"), 7, "which is no search"),
    (rule("[x]", condition="(search"), 7, "ends where ')'"),
    (rule("[x]", condition="search search"), 7, "'and' or 'or'"),
    (rule("[x]", condition="search | count() > 5"), 7, "write a correlation"),
    (rule("[x]", condition="(" * 99 + "search" + ")" * 99), 7, "nested"),
    (rule("[x]", source="service: sshd"), 4, "log source linux/sshd"),
    (rule("[x]").replace("linux", "windows"), 4, "windows/process_creation"),
    (rule("[x]") + "level: urgent\n", 8, "level must be"),
    (rule("{type: [PATH, TTY]}", source="service: auditd"), 6, "'type' is 'TTY'"),
    (rule("{type: SYSCALL, a0: 1}", source="service: auditd"), 6, "arguments of system calls"),
    (rule("{type: file.opened}", source="category: record"), 6, "'file.opened'"),
    (rule("{OriginIp: a, ReachedIp: b}", source="category: file_access"), 6, "together"),
    (rule("[x]").replace("  search", "\tsearch"), 6, "not tabs"),
    ("- title: a\n", 1, "no rule"),
    (correlation("type: temporal, rules: [base, c]"), 11, "needs it in turn"),
    (correlation("type: temporal, rules: [gone]"), 11, "no rule has"),
    (correlation("type: temporal, rules: [base], group_by: [User]"), 11, "no key 'group_by'"),
    (correlation("type: temporal, rules: [base], group-by: [Who]"), 11, "no field 'Who'"),
    (correlation("type: value_count, rules: [base], condition: {gt: 1}"), 11, "needs a 'field'"),
    (correlation("type: event_count, rules: [base], condition: {lt: 1}"), 11, "never zero"),
    ("title: f\nfilter: {rules: [gone], a: [x], condition: a}\n", 2, "'gone'"),
], ids=lambda value: value if isinstance(value, str) and "\n" not in value else "")
def test_bad_rule_is_named_and_the_others_still_load(tmp_path, text, line, cause):
    folder = tmp_path / "rules"
    folder.mkdir()
    (folder / "good.YAML").write_text(rule("[y]", "good"))
    problem, _ = provcap("detect", "--check", "--rules", save(folder, text).parent,
                         status=1).stdout.splitlines()
    assert problem.startswith(f"{folder}/rules.yml:{line}: ") and cause in problem
    result = provcap("detect", journal_of(tmp_path, "y"), "--rules", folder)
    assert problem in result.stderr and result.stdout.startswith("MEDIUM: good\n")


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"), lambda text: text.replace("\n", "  \n").rstrip().encode(),
    lambda text: f"---\n{text}...\n---\n".encode()])
def test_file_as_people_save_it_means_the_same(tmp_path, change):
    (tmp_path / "saved.yml").write_bytes(change((OWN / "events.yml").read_text()))
    assert (detect(JOURNALS / "threads", "--rules", tmp_path / "saved.yml")
            == detect(JOURNALS / "threads", "--rules", OWN / "events.yml"))


def test_slow_regular_expression_gives_up_and_says_so(tmp_path):
    rules = save(tmp_path, rule("{CommandLine|re: '(a+)+$'}"))
    result = provcap("detect", journal_of(tmp_path, "a" * 4000 + "!", "aa"), "--rules", rules)
    assert "rules.yml:2: a regular expression of 'test' is too slow" in result.stderr
    assert "may have missed a match" in result.stdout and "ran aa " in result.stdout


def test_rules_past_a_limit_are_refused(tmp_path):
    bomb = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
        f"{name}: &{name} [{', '.join([f'*{before}'] * 9)}]\n"
        for before, name in zip("abcdefgh", "bcdefghi"))
    many = "placeholders: {N: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}\n"
    for text, cause in [(bomb, "500,000 nodes"), ("#" * (5 << 20), "4 MiB"),
                        (many + rule(f"{{Image|expand: '{'%N%' * 30}'}}"), "10000 texts")]:
        assert cause in provcap("detect", "--check", "--rules", save(tmp_path, text),
                                status=1).stdout
    assert "no rule that can be used" in provcap(
        "detect", JOURNALS / "cron", "--rules", save(tmp_path, ""), status=1).stderr
    assert "No such file" in provcap("detect", "--check", "-r", tmp_path / "x", status=1).stderr
