"""The manual names every command, option, setting and reason, and its links hold."""

import re
from pathlib import Path

import pytest
import typer.main

from verimill.commands.app import app
from verimill.reporting.reasons import REASONS
from verimill.settings import Budget, EvolveSettings, Settings, VerifySettings
from verimill.settings.model import ModelSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)


def test_every_command_and_option_is_documented():
    for name, command in typer.main.get_command(app).commands.items():
        options = [option for parameter in command.params for option in parameter.opts if option[0] == "-"]
        assert [word for word in (f"verimill {name}", *options) if word not in MANUAL] == []


@pytest.mark.parametrize("section", [Settings, Budget, ModelSettings, VerifySettings, EvolveSettings])
def test_every_setting_is_documented(section):
    page = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert [name for name in section.model_fields if not re.search(rf"[`\[.]{name}[`\].]", page)] == []


def test_every_reason_that_the_code_gives_is_explained_and_documented():
    source = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "verimill").rglob("*.py"))
    assert set(re.findall(r'(?:Rejection|_failed)\(\s*"(\w+)"', source)) <= set(REASONS)
    assert [reason for reason in REASONS if f"`{reason}`" not in MANUAL] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([\w./-]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
