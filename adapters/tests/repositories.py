"""Git repositories with a made-up history."""

import subprocess


class Repository:
    """One `git fast-import` makes all of its commits."""

    def __init__(self, folder):
        self.folder = folder
        self.stream = []
        folder.mkdir()
        self.git("init", "-q", "-b", "main")

    def git(self, *words, check=True, **options):
        command = ["git", "-c", "protocol.file.allow=always", *map(str, words)]
        options |= {"cwd": self.folder, "capture_output": True, "text": True}
        return subprocess.run(command, check=check, **options).stdout

    def add(self, files=None, subject="Work", branch="main", parents=()):
        """Returns the commit's number. A file is its text, or a submodule's commit in a tuple."""
        number = len(self.stream)
        text = f"commit refs/heads/{branch}\nmark :{number + 1}\n"
        text += f"committer A <a@example.org> {1700000000 + number} +0000\n"
        text += f"data <<END\n{subject}\nEND\n"
        for word, parent in zip(("from", "merge"), parents, strict=False):
            text += f"{word} :{parent + 1}\n"
        for path, content in (files or {}).items():
            if isinstance(content, tuple):
                text += f"M 160000 {content[0]} {path}\n"
            else:
                text += f"M 100755 inline {path}\ndata <<END\n{content}\nEND\n"
        self.stream.append(text)
        return number

    def finish(self):
        """Checks out `main`, and returns the hashes by number."""
        marks = "".join(f"get-mark :{number + 1}\n" for number in range(len(self.stream)))
        hashes = self.git("fast-import", "--quiet", input="\n".join([*self.stream, marks])).split()
        self.git("reset", "-q", "--hard")
        return hashes

    def line(self, *commits):
        for files in commits:
            self.add(files)
        return self.finish()

    def state(self):
        """Every file, with git's own, by content and time."""
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
