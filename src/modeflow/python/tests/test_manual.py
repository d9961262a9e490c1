import re
import shutil
from pathlib import Path

import pytest

import modeflow

CHECKOUT = Path(__file__).resolve().parent.parent.parent.parent.parent
PAGE = CHECKOUT / "docs" / "python.md"

pytestmark = pytest.mark.skipif(not PAGE.exists(), reason="outside the checkout")


def test_the_manuals_code_runs():
    shutil.copytree(CHECKOUT / "examples", "examples")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)), names)
    assert names["errors"].shape == (10, len(names["times"]))
    assert Path("results/run-mine/index.html").exists()


def test_the_citation_names_this_version():
    assert f"\nversion: {modeflow.__version__}\n" in (CHECKOUT / "CITATION.cff").read_text(encoding="utf-8")
