"""docs_test.py PAGE PROGRAM: runs every command that a page shows, in order, as a reader would.

They run in an empty folder with a copy of examples/. A block marked `file=NAME` is written there first.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!https?:)([^)#]+)")


def main():
    page, program = Path(sys.argv[1]), Path(sys.argv[2])
    text = page.read_text()
    for target in LINK.findall(BLOCK.sub("", text)):
        assert (page.parent / target).exists(), f"{page.name} links to {target}, which does not exist"

    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(CHECKOUT / "examples", folder / "examples")
        (folder / "scripts").symlink_to(CHECKOUT / "scripts")
        for language, name, body in BLOCK.findall(text):
            if name:
                (folder / name).write_text(body)
            elif language == "sh":
                # ./scripts/test is the command that is running this one.
                script = re.sub(r"^\./scripts/test\b.*$", "", body, flags=re.MULTILINE)
                subprocess.run(["bash", "-euxc", script], cwd=folder, env=environment, check=True)


if __name__ == "__main__":
    main()
