import os
import runpy
import subprocess
import sys
import tomllib
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import stancekit as sk
from helpers import SMALL, SMALL_FLAGS, built_in, mean_f1, quick_options
from stancekit.workflows import features

HEAD = "import numpy as np, stancekit as sk\n"
HOOK = HEAD + "@sk.hookimpl\n"
EMBED = HOOK + "def embed(posts): return np.ones((len(posts), 2))\n"
POOLING = """def predict(tasks):
    seen = {row["id"]: row["stance"] for task in tasks for row in task.train.to_pylist()}
    return [[[1, 0] if seen.get(i) == "FAVOR" else [0, 1] for i in task.query["id"].to_pylist()] for task in tasks]
"""


def install(folder, distribution, points):
    """What pip would leave in a folder on the path."""
    info = folder / f"{distribution}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: {distribution}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[stancekit.features]\n" + "".join(f"{k} = {v}\n" for k, v in points.items())
    )


def install_project(project, site, monkeypatch):
    declared = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    install(site, declared["name"].replace("-", "_"), declared["entry-points"]["stancekit.features"])
    monkeypatch.syspath_prepend(project)
    monkeypatch.syspath_prepend(site)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("import absent_library", ["could not be imported", "absent_library"]),
        ("raise SystemExit(0)", ["could not be imported"]),
        (HOOK + "def embed(posts): return np.ones((3, 2))", ["embed", "one row for each post"]),
        (HOOK + "def embed(posts): return np.full((len(posts), 2), np.nan)", ["embed", "NaN", "leave it out"]),
        (HOOK + "def embedd(posts): return 1", ["embedd", "Rename it to embed"]),
        (EMBED + "def predict(tasks): return []", ["predict", "@stancekit.hookimpl"]),
        (HOOK + "def build(corpus): corpus.sql('FROM contacts')", ["build", "return statement"]),
        (EMBED + "@sk.hookimpl\ndef predict(vectors, tasks): pass", ["predict", "return statement"]),
        (HOOK + "def embed(posts, seed): return np.random.rand(len(posts), 2)", ["embed", "default_rng(seed)"]),
        (HOOK + "def embed(posts, seed=0): return 1", ["embed", "Remove the default"]),
        (HOOK + "def embed(**kwargs): return 1", ["embed", "**kwargs", "empty"]),
        (HOOK + "def embed(corpus): return 1", ["embed takes corpus", "built, posts"]),
        (HOOK + "def embed(built): return 1", ["embed takes built", "Add a build hook"]),
        (HOOK + "def build(corpus): return np.ones(3)", ["build", "write an embed hook"]),
        (EMBED + "@sk.hookimpl\ndef build(corpus): return {1, 2}", ["build", "set cannot be cached"]),
        (HOOK + "def embed(posts): return 1 / 0", ["embed (idea.py, line 3)", "ZeroDivisionError"]),
        (HOOK + "def embed(posts): return sk.Vectors.of_users(['nobody'], [[1]])", ["embed", "covers no post"]),
        (HOOK + "def predict(tasks): return [np.ones((len(t.query), 2)) for t in tasks]", ["predict", "sum to 1"]),
        (HOOK + "def predict(tasks): return [np.ones((1, 2)) / 2 for t in tasks]", ["predict", "row of task.query"]),
        (HOOK + POOLING, ["predict", "test labels"]),
        (EMBED + "needs = ['text']", ["posts.COLUMN"]),
        (EMBED + "class Options: pass", ["extend stancekit.Options"]),
    ],
)
def test_each_fault_gets_its_own_message(cli, files, source, words):
    outcome = cli("plugin", "check", files(idea_py=source) / "idea.py")
    assert outcome.status == 2
    assert [word for word in words if word not in outcome.err] == [], outcome.err


@pytest.mark.parametrize("name", built_in())
def test_every_built_in_feature_passes_the_check(name, tiny_model):
    assert sk.check_plugin(name, set=quick_options([name], tiny_model)).coverage > 0.5


@pytest.mark.parametrize("name", ["crossnet", "tga-net"])
def test_the_baselines_pass_the_check(name, tiny_model, tmp_path, monkeypatch):
    install_project(Path(__file__).parents[2] / "plugins/stancekit-baselines", tmp_path, monkeypatch)
    assert sk.check_plugin(name, set={f"{name}.model": tiny_model, f"{name}.epochs": 3}).coverage == 1


def test_a_new_plugin_passes_its_own_test_and_runs(cli, tmp_path, monkeypatch):
    assert cli("plugin", "new", "my-idea").status == 0
    assert "not an empty folder" in cli("plugin", "new", "my-idea").err
    install_project(tmp_path / "my-idea", tmp_path, monkeypatch)
    runpy.run_path(tmp_path / "my-idea/tests/test_stancekit_my_idea.py")["test_the_feature_keeps_the_contract"]()
    assert "my-idea" in cli("run", "--features", "my-idea", *SMALL_FLAGS).out


EDGES = "e = corpus.sql('SELECT user, alter, sum(count)::DOUBLE AS weight FROM contacts GROUP BY ALL')"
FORMS = {
    "table": "e",
    "frame": "e.to_pandas()",
    "network": "igraph.Graph.TupleList(zip(*e.to_pydict().values()), directed=True, weights=True)",
    "matrix": "sparse.coo_matrix((e['weight'], [pc.index_in(c, corpus.users) for c in e.columns[:2]]), (150, 150))",
}


def test_every_form_of_a_graph_gives_the_same_predictions(demo, files):
    start = f"import igraph, pyarrow.compute as pc\nfrom scipy import sparse\n{HOOK}def build(corpus):\n    {EDGES}\n"
    folder = files(**{f"{name}_py": f"{start}    return {form}\n" for name, form in FORMS.items()})
    found = sk.run(demo, features=list(FORMS), plugin=list(folder.iterdir()), **SMALL).answers.features
    assert all((found[name].probabilities == found["table"].probabilities).all() for name in FORMS)


def test_editing_code_options_or_a_named_file_never_serves_a_stale_result(demo, files):
    source = f"""{HEAD}class Options(sk.Options):\n    n: int = 0\n    file: str = ""\n@sk.hookimpl
def predict(tasks, options):
    return [np.eye(2)[[(0 + options.n + len(open(options.file).read())) % 2] * len(t.query)] for t in tasks]\n"""
    folder = files(idea_py=source, data_txt="")

    def answer(n):
        settings = {"idea.n": n, "idea.file": folder / "data.txt"}
        return (
            sk.run(demo, features="idea", plugin=folder / "idea.py", set=settings, **SMALL)
            .predictions["predicted"][0]
            .as_py()
        )

    seen = [answer(0), answer(1)]
    (folder / "idea.py").write_text(source.replace("(0 +", "(1 +"))
    seen.append(answer(1))
    (folder / "data.txt").write_text("x")
    assert [*seen, answer(1)] == ["FAVOR", "AGAINST", "FAVOR", "AGAINST"]


def test_bad_plugins_harm_nothing_that_does_not_name_them(demo, files, monkeypatch):
    folder = files(broken_py="1 / 0", slow_py="import time; time.sleep(3)", twin_py=EMBED)
    install(folder, "first", {"broken": "broken", "slow": "slow", "twin": "twin"})
    install(folder, "second", {"twin": "twin"})
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(features, "_PATIENCE", 1)
    assert mean_f1(sk.run(demo, features="contacts", **SMALL), "contacts") > 0.7
    assert {info.name for info in sk.features() if info.error} == {"broken", "slow", "twin"}
    with pytest.raises(sk.PluginError, match=r"(first and second|second and first)"):
        sk.run(demo, features="twin")


def test_help_imports_none_of_50_installed_plugins(files):
    folder = files(**{f"loud{i}_py": "print('IMPORTED')" for i in range(50)})
    install(folder, "many", {f"loud{i}": f"loud{i}" for i in range(50)})

    def imports(word):
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return subprocess.check_output([sys.executable, "-m", "stancekit", word], env=environment).count(b"IMPORTED")

    assert (imports("--help"), imports("features")) == (0, 50)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_python_on_tables_and_the_command_line_on_files_agree(cli, demo, tmp_path, empty_cache, library):
    import polars

    convert = {"pandas": lambda table: table.to_pandas(), "polars": polars.from_arrow, "pyarrow": lambda table: table}
    tables = {"posts": demo.posts, "interactions": demo.sql("FROM interactions")}
    for name, table in tables.items():
        pq.write_table(table, tmp_path / f"{name}.parquet")
    corpus = sk.load(**{name: convert[library](table) for name, table in tables.items()})
    expected = sk.run(corpus, features="ego,ngrams", **SMALL).predictions
    sk.clear_cache()
    assert cli("run", ".", "--features", "ego,ngrams", *SMALL_FLAGS, "--out", "r").status == 0
    assert pq.read_table(tmp_path / "r/predictions.parquet") == expected


def test_a_hook_is_never_given_a_task_without_a_query(files):
    source = HOOK + "def predict(tasks): return [np.vstack([[0.6, 0.4] for _ in task.query_rows]) for task in tasks]"
    folder = files(idea_py=source, posts_csv="user,target,stance\na,t,pro\nb,t,anti\nc,t,\n")
    result = sk.predict(folder, features="idea", plugin=folder / "idea.py")
    assert result.predictions["predicted"].to_pylist() == ["FAVOR"]


def test_a_plugin_file_runs_beside_a_preset_and_joins_the_stack(demo, files, tiny_model):
    plugin = files(idea_py=EMBED) / "idea.py"
    quick = quick_options(["ngrams", "ego", "signed-ego", "ego-inner", "ego-outer"], tiny_model)
    run = sk.run(demo, preset="paper", text_feature="ngrams", plugin=plugin, set=quick, **SMALL)
    assert {"idea", "ct-tn"} <= run.answers.features.keys()
    info = sk.predict(demo, plugin=plugin, set={"nli.model": tiny_model}).info
    assert (info["vote"], "idea" in info["stack_weights"]["Candidate Blue"]) == ("stack", True)
    with pytest.raises(sk.StancekitError, match="'idea' is not used"):
        sk.run(demo, features="ego", plugin=plugin)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def classify(problems): return [np.ones((1, 2)) / 2 for _ in problems]", "head 'idea' failed in classify"),
        ("def combine(members): return 2 * members[0].probabilities", "vote 'idea' failed in combine.*sum to 1"),
        ("def learn(labels): return 1", "lacks the hook combine"),
    ],
)
def test_a_faulty_head_or_vote_is_named(demo, files, source, message):
    with pytest.raises(sk.PluginError, match=message):
        sk.run(demo, features="contacts,ngrams", plugin=files(idea_py=HOOK + source) / "idea.py", **SMALL)


def test_annotations_may_name_what_only_a_type_checker_imports(files, demo):
    source = """import stancekit as sk, typing
if typing.TYPE_CHECKING:
    from stancekit import Corpus, Graph
@sk.cached
def graph(corpus: Corpus) -> Graph:
    ties = sk.ties(corpus)
    return sk.Graph.from_edges(ties["ego"], ties["alter"])
@sk.hookimpl
def build(corpus: Corpus) -> Graph:
    return graph(corpus)
"""
    plugin = files(idea_py=source) / "idea.py"
    assert sk.run(demo, plugin=plugin, features="idea", **SMALL).summary().to_pylist()[0]["mean"] > 0.6
