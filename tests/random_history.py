"""Grows a repository by random steps. Every line of a method is written once only, and is one clause."""

from itertools import count

from builder import SOURCES, RepoBuilder, java

MESSAGES = ["Fix a crash on empty input", "Add a feature", "Tidy up", "Fix the wrong total"]


class RandomHistory:
    def __init__(self, root, chance, *, moves=True):
        self.repo, self._chance, self._numbers = RepoBuilder.init(root), chance, count()
        self._branches = ["main"]
        self._edits = [self._insert, self._insert, self._replace, self._replace, self._delete, self._add_method]
        self._steps = [self._commit] * 5 + [self._branch, self._switch, self._merge, self._merge, self._amend]
        if moves:
            self._edits += [self._rename_method, self._move_method, self._rename_file, self._copy_file, self._spoil]
            self._steps += [self._tag, self._go_back]
        for name in ("Cart", "Till"):
            self.repo.write(**{name: "\n".join(self._method() + self._method())})
        self._commit()

    def step(self):
        self._chance.choice(self._steps)()

    def edit(self):
        file = self._chance.choice(self._files())
        lines = file.read_text().replace("\0", "").split("\n")
        file = self._chance.choice(self._edits)(lines, file) or file
        file.write_text("\n".join(lines))

    def _commit(self):
        for _ in range(self._chance.randint(1, 3)):
            self.edit()
        self.repo.commit(self._chance.choice(MESSAGES), days=self._chance.choice([0, 1, 40, 150]))

    def _amend(self):
        self.edit()
        self.repo.git("add", "-A")
        self.repo.git("commit", "-q", "--amend", "--no-edit", "--allow-empty")

    def _branch(self):
        self._branches.append(f"topic{next(self._numbers)}")
        self.repo.git("switch", "-qc", self._branches[-1])
        self._commit()

    def _switch(self):
        self.repo.git("switch", "-q", self._chance.choice(self._branches))
        self._commit()

    def _go_back(self):
        self.repo.run("git", "reset", "-q", "--hard", "HEAD~")

    def _tag(self):
        self.repo.git("tag", f"v1.{next(self._numbers) % 1000}")

    def _merge(self):
        side = self._chance.choice(["ours", "theirs"])
        self.repo.run("git", "merge", "--no-ff", "--no-commit", f"-X{side}", self._chance.choice(self._branches))
        if self._chance.random() < 0.3:
            self.edit()
        self.repo.commit("Merge")

    def _files(self):
        return sorted((self.repo.root / SOURCES).glob("*.java"))

    def _statement(self):
        """No two look alike, so that none is taken for another with a name changed."""
        number = next(self._numbers)
        return f"    call{number}({number}{', a' * (number % 7)});"

    def _method(self):
        return [f"  void method{next(self._numbers)}() {{", *(self._statement() for _ in range(3)), "  }"]

    def _any(self, lines, start):
        found = [at for at, line in enumerate(lines) if line.startswith(start)]
        return self._chance.choice(found) if found else len(lines)

    def _insert(self, lines, _):
        if (at := self._any(lines, ("    call", "  void"))) < len(lines):
            lines.insert(at + 1, self._statement())

    def _replace(self, lines, _):
        if (at := self._any(lines, "    call")) < len(lines):
            lines[at] = self._statement()

    def _delete(self, lines, _):
        at = self._any(lines, "    call")
        del lines[at : at + 1]

    def _add_method(self, lines, _):
        at = min(self._any(lines, "  void"), len(lines) - 2)
        lines[at:at] = self._method()

    def _rename_method(self, lines, _):
        if (at := self._any(lines, "  void")) < len(lines):
            lines[at] = self._method()[0]

    def _move_method(self, lines, file):
        start, target = self._any(lines, "  void"), self._chance.choice(self._files())
        if "  }" in lines[start:] and target != file:
            end = lines.index("  }", start) + 1
            target.write_text(target.read_text().removesuffix("}\n") + "\n".join([*lines[start:end], "}\n"]))
            del lines[start:end]

    def _copy_file(self, lines, file):
        name = f"Class{next(self._numbers)}"
        lines[:3] = java(name, "").split("\n")[:3]
        return file.with_stem(name)

    def _rename_file(self, lines, file):
        file.unlink()
        return self._copy_file(lines, file)

    def _spoil(self, lines, _):
        if self._chance.random() < 0.3:
            lines[0] += "\0"
