"""Builds of a commit and of the working tree, kept between runs so that only changes compile."""

import io
import shutil
import subprocess
import sys
import tarfile

_NEEDED = ("setup.py", "pyproject.toml", "README.md", "LICENSE", "src", "csrc")


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True).stdout


def committed_files(root, commit):
    with tarfile.open(fileobj=io.BytesIO(git(root, "archive", commit, *_NEEDED))) as archive:
        return {each.name: archive.extractfile(each).read() for each in archive if each.isfile()}


def working_files(root):
    names = git(root, "ls-files", "-z", "-co", "--exclude-standard", *_NEEDED).decode().split("\0")
    return {name: (root / name).read_bytes() for name in names if (root / name).is_file()}


def build(files, folder, start_from=None):
    """Gives the folder to import from. A new build starts as a copy of `start_from`."""
    if start_from and not folder.exists():
        shutil.copytree(start_from, folder)
    _synchronise(files, folder)
    command = [sys.executable, "setup.py", "-q", "build_ext", "--inplace"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "src"


def _synchronise(files, folder):
    for path in [*folder.glob("src/**/*"), *folder.glob("csrc/**/*")]:
        # Bytecode goes too, since it misses an edit that keeps a file's size and second.
        if path.is_file() and path.relative_to(folder).as_posix() not in files:
            path.unlink()
    for name, content in files.items():
        if not (path := folder / name).is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
