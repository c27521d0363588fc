import datetime

import igraph
import pytest
import xlsxwriter

import stancekit as sk
from helpers import tie_values


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def test_a_workbook_with_titles_numbers_dates_and_several_sheets(tmp_path):
    days = [datetime.datetime(2021, 3, 1), datetime.datetime(2021, 5, 13)]
    replies = [
        ["Our club"],
        [],
        ["User", "Alter", "Date"],
        [1234567890123, "007", days[0]],
        [],
        [1234567890123, "007", days[1]],
    ]
    path = workbook(
        tmp_path / "a.xlsx", Replies=replies, Likes=[["user", "alter"], [1, 2]], Notes=[["hello"]], Empty=[]
    )
    assert tie_values(path, "frequency") == pytest.approx({("1234567890123", "007"): 2 * 365.25 / 73})
    assert sk.load(path).kinds == {"reply": 2, "like": 1}


def test_a_long_id_in_a_number_cell_is_refused(tmp_path):
    with pytest.raises(sk.StancekitError, match="rounded"):
        sk.load(workbook(tmp_path / "a.xlsx", Sheet=[["user", "alter"], [1311612005829226498, 2]]))


def test_a_nodexl_workbook(tmp_path):
    header = ["Vertex 1", "Vertex 2", "Label", "Relationship", "Edge Weight"]
    edges = [
        ["", "", "Labels"],
        header,
        ["a", "b", "", "Replies to", 2],
        ["a", "c", "", "Mentions"],
        ["a", "a", "", "Tweet"],
    ]
    edges += [["a", "d", "", "Followed"], ["a", "e", "", "MentionsInRetweet"], ["a", "f", "", "MentionsInReplyTo"]]
    assert tie_values(workbook(tmp_path / "a.xlsx", Edges=edges), "count") == {
        ("a", "b"): 2,
        ("a", "c"): 1,
        ("a", "f"): 1,
    }


def test_a_gephi_edge_list_with_undirected_edges(files):
    folder = files(
        edges_csv="Source,Target,Type,Id,Label,Weight\na,b,Undirected,0,,2.0\na,c,Directed,1,x,1.5\n",
        nodes_csv="Id,Label\na,A\n",
    )
    assert tie_values(folder, "count") == {("a", "b"): 2, ("b", "a"): 2, ("a", "c"): 1.5}


@pytest.mark.parametrize("directed", [True, False])
def test_graphml_as_igraph_writes_it(tmp_path, directed):
    graph = igraph.Graph(
        [(0, 1)], directed=directed, vertex_attrs={"name": ["a", "<b>"]}, edge_attrs={"weight": [1.125]}
    )
    graph.write_graphml(str(tmp_path / "a.graphml"))
    assert tie_values(tmp_path, "count") == {("a", "<b>"): 1.125} | ({} if directed else {("<b>", "a"): 1.125})


@pytest.mark.parametrize("name", ["a_xlsx", "a_graphml", "a_parquet", "a_jsonl"])
def test_a_damaged_file_is_named(files, name):
    with pytest.raises(sk.StancekitError, match=r"Could not read a\."):
        sk.load(files(**{name: "{broken"}))
