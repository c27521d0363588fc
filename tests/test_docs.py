import re
import runpy
import shlex
from pathlib import Path

import stancekit as sk
from helpers import SMALL

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_api_pages_examples_run_and_it_lists_every_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(blocks("docs/api.md", "python")), names)
    assert all("<table" in names[result]._repr_html_() for result in ("run", "answer", "networks"))
    listed = re.findall(r"`(\w+)`", (ROOT / "docs/api.md").read_text().partition("## All names")[2])
    assert sorted(listed) == sorted(sk.__all__)


def test_the_plugin_pages_features_are_short_and_work_everywhere(cli, tmp_path, demo):
    names = []
    for code in blocks("docs/plugins.md", "python"):
        first, _, body = code.partition("\n")
        (tmp_path / first.removeprefix("# file: ")).write_text(body)
        names.append(first.removeprefix("# file: ").removesuffix(".py"))
        assert len(body.splitlines()) <= 15
    for line in "".join(blocks("docs/plugins.md", "sh")).splitlines():
        outcome = cli(*shlex.split(line)[1:])
        assert outcome.status == 0, outcome.err

    options = SMALL | {"plugin": [f"{name}.py" for name in names], "features": [f"{name}+ego" for name in names]}
    sk.run(demo, out="all", **options)
    stages = [row["stage"] for row in sk.bench(demo, repeats=1, **options)["stages"]]
    assert names == ["retweets", "words", "bayes"]
    for name in names:
        assert sk.check_plugin(f"{name}.py").macro_f1 > 0.6
        assert f"{name}+ego" in (tmp_path / "all/report.html").read_text()
        assert f"{name} / predict" in stages


def test_the_command_page_is_up_to_date():
    script = runpy.run_path(ROOT / "scripts/command_help.py")
    assert script["PAGE"].read_text() == script["page"](), "Run: python scripts/command_help.py"


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
