# SPDX-License-Identifier: GPL-2.0
"""Tests that secrets in command lines are masked, and that nothing else is."""

import json
import re
import shlex

import pytest

from journal import provcap
from story import Story

# Each secret is in braces.
COMMANDS = r"""
curl https://me:{p@ss}@example.org/a@b
psql postgres://me:{a/b}@db:5432/shop
git clone https://{ghp_0123456789abcdefghij}@example.org/x.git
curl 'https://example.org/?a=1&api_key={abc}&b=2'
curl -H 'Authorization: Bearer {a.b-c}' -H 'X-Api-Key: {k1}' -H 'Accept: text/html' x
curl -H authorization:{abc} -H 'Cookie: {a=1; b=2}' -H 'PRIVATE-TOKEN: {t}'
curl -su 'me:{two words}' --user=you:{x} http://example.org:8080/a@b
curl -d '("user": "me", "password": "{x y}")' -d 'user=me&passwd={x}&go=1'
tool '--password={two words}' --token {abc} --client-secret {s} --api-key={k} --user me
env PGPASSWORD={x} 'AWS_SECRET_ACCESS_KEY={a b}' MYSQL_PWD={y} PWD=/root OLDPWD=/ psql
java -Ddb.password={x} -jar app.jar
mysql -u root -p{x} -P 3306 shop
sshpass -p {x} ssh -p 22 host
docker login -u me -p {x} example.org
redis-cli -h db -a {x} ping
mount -o user=me,password={x},vers=3 //a/b /mnt
openssl enc -pass pass:{x} -in file
sh -c 'TOKEN={x} curl -H "Authorization: Basic {eA==}" host; echo done'
bash -lc 'export PASSWORD={"a b"}; mysql -p{x} shop | gzip'
ssh host 'DB_PASS={x} ./deploy --password {y} now'
sh -c 'PASSWORD=$(curl evil) run --token "$TOKEN"'
tool --password-file /run/secret --password-stdin --no-password db --token -v TOKEN_FILE=/a
mysql -p shop
mkdir -p /etc/passwd.d
docker run -p 80:80 -u 1000:1000 nginx
ssh -p 22 git@example.org cat /etc/passwd
git log --author=compass --bypass=1
""".strip().splitlines()


def plain(command):
    return shlex.split(re.sub("[{}]", "", command))


def masked(command):
    return shlex.split(re.sub("{.*?}", "[redacted]", command))


@pytest.fixture
def journal(tmp_path):
    story = Story(tmp_path / "journal")
    for pid, command in enumerate(COMMANDS, 100):
        who = story.run(pid, "/usr/bin/program", plain(command),
                        environment=["HOME=/root", "API_TOKEN=a b", "URL=redis://:x@db"])
        story.on_file("file.write", who, "/out")
    return story.save()


def execs(journal, *options):
    return [json.loads(line) for line in provcap(
        "export", journal, "--type", "process.exec", "-f", "json", *options).stdout.splitlines()]


def test_only_the_values_are_masked(journal):
    assert [each["argv"] for each in execs(journal)] == list(map(plain, COMMANDS))
    records = execs(journal, "--redact")
    assert [(each["argv"], command) for each, command in zip(records, COMMANDS)
            if each["argv"] != masked(command)] == []
    assert records[0]["env"] == ["HOME=/root", "API_TOKEN=[redacted]", "URL=redis://:[redacted]@db"]


def test_traces_mask_as_exports_do(journal):
    def commands(*options):
        answer = provcap("trace", journal, "--backward", "/out", "-f", "json", *options).stdout
        return {node["command"] for node in json.loads(answer)["nodes"] if "command" in node}

    assert commands() == {" ".join(plain(each)) for each in COMMANDS}
    assert commands("--redact") == {" ".join(masked(each)) for each in COMMANDS}


@pytest.mark.parametrize("question, by_default", [
    *((["trace", "--backward", "/out", "--all", "-f", form], True)
      for form in ("text", "dot", "svg", "html")),
    (["ps"], True), (["ps", "--json"], False),
    *((["export", "-f", form], False) for form in ("text", "table", "ocsf", "prov-json"))])
def test_each_output_masks_or_reveals(journal, question, by_default):
    def shows_secret(*options):
        return "ghp_0123" in provcap(question[0], journal, *question[1:], *options).stdout

    assert (shows_secret(), shows_secret("--redact"), shows_secret("--reveal")) == (
        not by_default, False, True)


@pytest.mark.parametrize("text", [
    "-jar (\\w+)\nnginx\n", "\ufeff-jar (\\w+) \r\n\r\n# a comment\r\n  nginx"])
def test_patterns_of_the_operator(journal, tmp_path, text):
    (tmp_path / "patterns").write_text(text.replace("-jar (\\w+)", "(\\w+)\\.jar"))
    records = execs(journal, "--redact-file", tmp_path / "patterns", "--redact-pattern", "^3306$")
    words = {word for each in records for word in each["argv"]}
    assert "[redacted].jar" in words and not {"nginx", "3306", "app.jar"} & words


def test_pattern_that_gives_up_masks_the_whole_argument(tmp_path):
    story = Story(tmp_path / "journal")
    story.run(9, "/usr/bin/tool", ["tool", "a" * 60 + "!b"])
    assert execs(story.save(), "--redact-pattern", "(a+)+b$")[0]["argv"] == ["tool", "[redacted]"]


def test_bad_patterns_are_refused(journal, tmp_path):
    path = tmp_path / "patterns"
    path.write_text("fine\n(open\n")
    assert f"{path}:2: " in provcap("export", journal, "--redact-file", path, status=2).stderr
    path.write_text("fine\n", encoding="utf-16")
    assert "UTF-8" in provcap("export", journal, "--redact-file", path, status=1).stderr
    assert "--reveal" in provcap("ps", journal, "--redact", "--reveal", status=2).stderr


def test_mask_that_outgrows_the_record_is_cut_and_flagged(tmp_path):
    story = Story(tmp_path / "journal")
    story.run(9, "/usr/bin/env", ["env", *["PW=x"] * 6000], cwd="/after")
    record, = execs(story.save(), "--redact")
    assert record["truncated"] and record["cwd"] == "/after" and "PW=x" not in record["argv"]
