"""Builds small real repositories, and runs the real command in them."""

import json
import os
import subprocess
import sysconfig
from datetime import UTC, datetime, timedelta
from pathlib import Path

SOURCES = "src/main/java/shop"


def java(name, members):
    return f"package shop;\n\npublic class {name} {{\n{members}\n}}\n"


class RepoBuilder:
    def __init__(self, root):
        self.root = Path(root)
        self.now = datetime(2020, 1, 6, 12, tzinfo=UTC)

    @classmethod
    def init(cls, root, *options):
        Path(root).mkdir(parents=True)
        builder = cls(root)
        builder.git("init", "-q", "-b", "main", *options)
        return builder

    @staticmethod
    def search_path():
        return os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])

    def run(self, *command, cwd=".", stdin=None, env=None):
        person = {"NAME": "Developer", "EMAIL": "developer@example.com", "DATE": f"@{int(self.now.timestamp())} +0000"}
        identity = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
        return subprocess.run(
            command,
            cwd=self.root / cwd,
            input=stdin or "",
            env=os.environ | identity | (env or {}),
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
        )

    def git(self, *args, **options):
        done = self.run("git", *args, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files=None, **classes):
        """Write `files` by path, and `classes` from their members. None deletes."""
        named = {f"{SOURCES}/{name}.java": body if body is None else java(name, body) for name, body in classes.items()}
        for path, content in ((files or {}) | named).items():
            file = self.root / path
            if content is None:
                file.unlink()
            else:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, message, files=None, *, days=1, **classes):
        self.now += timedelta(days=days)
        self.write(files, **classes)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def merge(self, *branches, message="Merge"):
        self.now += timedelta(days=1)
        self.git("merge", "-q", "--no-ff", "-m", message, *branches)
        return self.git("rev-parse", "HEAD")

    def fault(self, *args, **options):
        return self.run("git", "fault", *args, **options)

    def fault_json(self, command, *args, **options):
        done = self.fault(command, "--format", "json", *args, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)
