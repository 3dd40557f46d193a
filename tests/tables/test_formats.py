"""Workbooks and Parquet give the same table as text, and oversized input is refused."""

import datetime
import decimal
import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pandas.testing import assert_frame_equal

from knnlib.tables import limits, schema_of

CSV = "code,size,count,day,ok\n007,1.234,3,2024-01-31,true\n012,,4,2024-02-01 08:30,false\n"
ROWS = [
    ["code", "size", "count", "day", "ok"],
    ["007", 1.234, 3, datetime.date(2024, 1, 31), True],
    ["012", None, 4, datetime.datetime(2024, 2, 1, 8, 30), False],
]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def rewritten(data, old, new):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(saved, "w") as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new), zipfile.ZIP_DEFLATED)
    return saved.getvalue()


def parquet(table, **options):
    pq.write_table(pa.table(table), saved := io.BytesIO(), **options)
    return saved.getvalue()


@pytest.mark.parametrize(
    "sheets",
    [
        {"Data": ROWS},
        {"Data": [[], [None, "Title"], [], *([None, *row] for row in ROWS), [None, "Total", 1, 7]]},
        {"Data": [*ROWS[:2], ["012", "#N/A", " 4 ", *ROWS[2][3:]]]},
        {"First": [[name, "what it means"] for name in ROWS[0]], "Data": ROWS, "Empty": []},
        {"Data": ROWS, "Sheet2": [["Made by us"], ["in spring"]]},
    ],
)
def test_workbooks(read, sheets):
    assert_frame_equal(read(workbook(**sheets)), read(CSV))


def test_two_plausible_sheets(read, refusal):
    data = workbook(North=ROWS, South=ROWS[:2])
    assert "'North', 'South'" in refusal(data) and "--sheet North" in refusal(data)
    assert len(read(data, sheet="south")) == len(read(data, sheet=2)) == 1
    assert "no sheet 'East'" in refusal(data, sheet="East")


def test_a_decimal_mark_applies_only_to_numbers_saved_as_text(read):
    data = workbook(Data=[["x", "y"], [1.234, 1.5], ["2,5", "1.000"]])
    assert read(data).to_numpy().tolist() == [[1.234, 1.5], [2.5, 1000]]
    assert read(data, decimal=",").to_numpy().tolist() == [[1.234, 1.5], [2.5, 1000]]


def test_a_workbook_error_names_the_row(refusal):
    assert "row 5, column 'x': 'oops'" in refusal(workbook(Data=[[], ["x"], [1], [2], ["oops"]]))


def test_parquet(read):
    table = read(CSV)
    assert_frame_equal(read(parquet(table)), table)
    other_types = table.astype({"size": "float32", "count": "Int8", "code": "category"}).assign(
        ok=[True, False], day=table["day"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")
    )
    assert_frame_equal(read(other_types.set_axis([5, 2]).to_parquet()), table)
    assert read(parquet({"x": [decimal.Decimal("1.250")]}))["x"].tolist() == [1.25]
    assert read(parquet({"x": [2**53 + 1]}))["x"].tolist() == [str(2**53 + 1)]
    assert read(parquet({"x": [1.5, -999]}), missing="-999")["x"].isna().tolist() == [False, True]


def test_unusable_files(refusal):
    assert "damaged" in refusal(workbook(Data=ROWS)[:-50])
    assert "damaged" in refusal(rewritten(workbook(Data=ROWS), b"</sheetData>", b"<"))
    assert "empty" in refusal(workbook(Data=[]))
    assert "Parquet" in refusal(parquet({"x": [1]})[:-10])
    assert "'x' holds lists" in refusal(parquet({"x": [[1], [2]]}))
    assert "row 3, column 'x': 'inf'" in refusal(parquet({"x": [1.5, 2.5, float("inf")]}))


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_BYTES", 50), ("MAX_ROWS", 1), ("MAX_COLUMNS", 4), ("MAX_CELLS", 9)]
)
def test_limits(read, refusal, monkeypatch, limit, value):
    files = [CSV, workbook(Data=ROWS), parquet(read(CSV))]
    monkeypatch.setattr(limits, limit, value)
    assert all(f"the limit is {value}" in refusal(file) for file in files)


def test_small_files_that_unpack_hugely(refusal, monkeypatch):
    far_corner = rewritten(workbook(Data=ROWS), b'r="E3"', b'r="ZZ1000000"')
    assert "702,000,000 cells" in refusal(far_corner)
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    padded = rewritten(workbook(Data=ROWS), b"<sheetData>", b"<sheetData>" + b" " * 200_000)
    for data in (padded, workbook(Data=[["x" * 2000]] * 100), parquet({"x": ["x" * 2000] * 100})):
        assert len(data) < 10_000
        assert "bytes of data" in refusal(data)


def test_a_label_merged_down_fills_its_rows(read):
    data = workbook(Data=[["team", "n"], ["red", 1], [None, 2], [None, 3]])
    merge = b'</sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells>'
    teams = read(rewritten(data, b"</sheetData>", merge))["team"]
    assert teams.fillna("?").tolist() == ["red", "red", "?"]


@pytest.mark.parametrize(
    "data", [workbook(Data=[["code"], [12]]), parquet({"code": [12.0]})], ids=["xlsx", "parquet"]
)
def test_a_stored_number_can_be_a_known_category(read, data):
    assert read(data, like=schema_of(read(CSV)))["code"].tolist() == ["12"]


@pytest.mark.parametrize("encoding", ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_with_delta_coded_text(read, refusal, monkeypatch, encoding):
    options = {"use_dictionary": False, "column_encoding": encoding}
    assert read(parquet({"x": ["a", "b"] * 1000}, **options))["x"].tolist() == ["a", "b"] * 1000
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    assert "bytes of data" in refusal(parquet({"x": ["x" * 2000] * 100}, **options))


def test_long_parquet_of_varied_text(read):
    names = [f"C{number}" for number in range(30_000)]
    written = {
        "padded": [f" {name} " for name in names],
        "accented": [f"e\u0301{name}" for name in names],
        "gappy": [None] * 12_000 + ["N/A", *names[12_001:]],
        "town": ["Oslo", "Lyon "] * 15_000,
    }
    table = read(parquet(written, row_group_size=12_000))
    assert table["padded"].tolist() == names
    assert table["accented"].tolist() == [f"é{name}" for name in names]
    assert table["gappy"].dropna().tolist() == names[12_001:]
    assert set(table["town"]) == {"Oslo", "Lyon"}


@pytest.mark.parametrize("first", ["a", None])
def test_one_long_text_among_many_short_is_measured_before_it_is_copied(
    refusal, monkeypatch, first
):
    words = [first] * 5_000 + [f"w{number}" for number in range(5_000)] + ["x" * 200] * 20_000
    monkeypatch.setattr(limits, "MAX_BYTES", 2_000_000)
    assert "bytes of data" in refusal(parquet({"x": words}, data_page_size=64))


def test_the_table_can_be_edited(read):
    clean = "code,size,count,day\na,1.5,3,2024-01-31\nb,2.25,4,2024-02-01\n"
    stored = workbook(Data=[["size"], [1.5], [2.25]])
    for data in (clean, clean.replace("1.5", "$1.5"), stored, parquet(read(clean))):
        table = read(data)
        for name in table:
            table.loc[0, name] = table.loc[1, name]
        assert table.duplicated().tolist() == [False, True]
