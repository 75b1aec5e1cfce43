import shutil
import subprocess
import sys
from pathlib import Path


def build_consumers(folder):
    """Builds the two outside modules in a copy under `folder`, and gives that copy."""
    copy = folder / "consumers"
    shutil.copytree(Path(__file__).parent, copy, dirs_exist_ok=True)
    subprocess.run([sys.executable, "setup.py", "build_ext", "--inplace"], cwd=copy, check=True)
    return copy
