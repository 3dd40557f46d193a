"""However a text file is laid out, it gives the table in the clean file."""

from itertools import count

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from knnlib.tables import read_table

HEADER = "id,name,price,kind\n"
ROWS = "1,Zoë Müller,1.5,a\n2,José García,20.25,b\n3,Renée,,a\n4,Bo,7,b\n"
CLEAN = HEADER + ROWS
TABLE = pd.DataFrame(
    {
        "id": [1, 2, 3, 4],
        "name": ["Zoë Müller", "José García", "Renée", "Bo"],
        "price": [1.5, 20.25, None, 7],
        "kind": list("abab"),
    }
)
NAMELESS = TABLE.set_axis([f"column {number}" for number in range(1, 5)], axis=1)
SEMICOLONS = CLEAN.replace(",", ";")

SAME = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": TABLE.to_csv(sep=" ", index=False, na_rep="?").replace(" a", " \t a"),
    "aligned": TABLE.to_string(index=False, col_space=14),
    "markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in (HEADER + "--,:--,--:,---\n" + ROWS).splitlines()
    ),
    "each line in quotes": "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
    "subtotal": CLEAN.replace("\n3", "\nSubtotal,,21.75,\n3"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "double spaced": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "quoted": TABLE.to_csv(index=False, quoting=1),
    "padded quotes": TABLE.to_csv(index=False, quoting=1).replace(",", " , "),
    "padded": CLEAN.replace(",", "\xa0, "),
    "combining accents": CLEAN.replace("é", "e\u0301"),
    "title": "Prices, spring 2024\n\n" + CLEAN,
    "title without a gap": "Prices\n" + SEMICOLONS,
    "title as wide as the table": "Our,new,spring,prices\n\n" + CLEAN,
    "padded title": "Prices,,,\n,,,\n" + CLEAN,
    "details": "Exported,2024-01-31\nRows,4\n" + CLEAN,
    "comments": "# Source: us\n" + CLEAN.replace("\n3", "\n# checked to here\n3"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "groups above the header": "Who,,What,\n" + CLEAN,
    "units": HEADER + ",,(EUR),\n" + ROWS,
    "total": CLEAN + "Total,,28.75,\n",
    "total without a label": CLEAN + ",,28.75,\n",
    "total and average": CLEAN + ",Total,28.75,\n,Average,9.6,\n",
    "footer": CLEAN + "\nSource: our shop, 2024\n(4 rows)\n",
    "empty rows": CLEAN.replace("\n3", "\n\n,,,\n  \n3") + ",,,\n\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)},,\n" for line in CLEAN.splitlines()),
    "separator after the header": HEADER.replace("\n", ",\n") + ROWS,
    "separator after each row": HEADER + ROWS.replace("\n", ",\n"),
    "two files joined": CLEAN.replace("\n3", "\n\ufeff" + HEADER + "3"),
}


@pytest.mark.parametrize("form", SAME)
def test_layouts(read, form):
    assert_frame_equal(read(SAME[form]), TABLE)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(read, encoding):
    assert_frame_equal(read(CLEAN.encode(encoding)), TABLE)


@pytest.mark.parametrize("n_rows", [3, 40, 2000])
@pytest.mark.parametrize(
    ("heading", "cell", "encoding"),
    [
        ("price", "£{}.50", "cp1252"),
        ("price", "¥{}", "cp1252"),
        ("price", "{}.50 €", "cp1252"),
        ("price (£)", "{}.5", "cp1252"),
        ("temperature (°C)", "{}.5", "cp1252"),
        ("dose µg", "{}.5", "cp1252"),
        ("miejscowość", "Łódź {}", "cp1250"),
        ("grupa", "Ł{}", "utf-8"),
    ],
)
def test_signs_among_many_digits(read, heading, cell, encoding, n_rows):
    text = f"id,{heading}\r\n" + "".join(f"{n},{cell.format(n * 7)}\r\n" for n in range(n_rows))
    table = read(text.encode(encoding))
    assert_frame_equal(table, read(text))
    assert (table[heading].dtype == "str") == cell.startswith("Ł")


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", "Müller Köln"),
        ("cp1252", "año España"),
        ("cp1252", "Genève Hélène Noël"),
        ("cp1252", "São João"),
        ("cp1252", "Tromsø Bærum"),
        ("cp1252", "città età"),
        ("cp1252", "m³ cm³"),
        ("cp1252", "résumé £k"),
        ("cp1250", "Wrocław płeć"),
        ("cp1250", "Plzeň Dvořák věk"),
        ("cp1251", "возраст цена"),
        ("cp1253", "ηλικία τιμή"),
        ("cp874", "อายุ ราคา"),
        ("cp932", "年齢 東京"),
        ("cp949", "나이 서울"),
        ("gbk", "年龄 北京"),
        ("big5", "年齡 台北"),
        ("utf-8", "é"),
    ],
)
def test_a_few_accented_words_among_many_plain_cells(read, encoding, words):
    words = words.split()
    in_names = ";".join(["id", *words]) + "".join(
        f"\r\n{n}" + f";{n / 7:.1f}" * len(words) for n in range(80)
    )
    repeated = (["Smith", "London", *words] * 30, ["Lee"] * 20_000 + words)
    in_cells = ["id,name\r\n" + "".join(map("{},{}\r\n".format, count(), c)) for c in repeated]
    for text in (in_names, *in_cells):
        assert_frame_equal(read(text.encode(encoding)), read(text))


def test_files_of_two_encodings_joined_are_refused_by_line(refusal):
    data = b"town,n\n" + "Köln,1\n".encode() * 200_000 + "Köln,2\n".encode("cp1252")
    assert "line 200002 is not utf-8" in refusal(data)


def test_a_guessed_code_page_is_reported_and_can_be_overruled(read, refusal):
    data = "город,n\nМосква,1\nСамара,2\n".encode("cp1251")  # noqa: RUF001
    assert read(data)["город"].tolist() == ["Москва", "Самара"]
    assert "1251" in read(data).attrs["notes"][0]
    assert read(data, encoding="latin-1").columns[0] == "ãîðîä"
    assert "line 1 is not utf-8" in refusal(data, encoding="utf-8")
    assert "no encoding is called 'klingon'" in refusal(data, encoding="klingon")


def test_an_accent_far_down_the_file(read):
    assert read("a,b\n" + "1,x\n" * 60_000 + "2,é\n")["b"].iloc[-1] == "é"


@pytest.mark.parametrize("above", ["", "Prices\n\n", "# made by us\n"])
def test_no_header(read, above):
    assert_frame_equal(read(above + ROWS), NAMELESS)


def test_what_is_left_out_is_noted(read):
    notes = read("Prices\n\n" + CLEAN + "Total,,28.75,\n").attrs["notes"]
    assert notes == ["Left out line 1 (a title).", "Left out line 8 (a note or total)."]
    assert read(CLEAN).attrs["notes"] == []


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("red,big\nblue,small\nred,small\nblue,big\n", ["column 1", "column 2"], 4),
        ("colour,size\nred,big\nblue,small\n", ["colour", "size"], 2),
        ("country,2019,2020\nPeru,1.5,2\nChad,3,4\n", ["country", "2019", "2020"], 2),
        ("0,1,2,label\n5.5,6,7,a\n8,9,1,a\n", ["0", "1", "2", "label"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column 1", "column 2"], 2),
        ("1,5 2,5\n3,5 4,5\n", ["column 1", "column 2"], 2),
        ("1, 2\n3, 4\n", ["column 1", "column 2"], 2),
        ("?,?,a\n1,2,b\n3,4,a\n", ["column 1", "column 2", "column 3"], 3),
        ("mass,length\nkg,cm\n1,2\n3,4\n", ["mass", "length"], 2),
        ("Wave:,3,\ncolour,size,pet\nred,big,cat\nred,big,dog\n", ["colour", "size", "pet"], 2),
        ("x  y z\n10.5  1 2\n11.5  3 4\n", ["x", "y", "z"], 2),
        ("5.1,3.5\n", ["column 1", "column 2"], 1),
        ("x,x,,x (2)\n1,2,3,4\n", ["x", "x (3)", "column 3", "x (2)"], 1),
        (",x\n0,2.5\n1,3.5\n", ["column 1", "x"], 2),
        ('"x" "y"\n"1" 2.5 3\n"2" 4.5 5\n', ["column 1", "x", "y"], 2),
        ("# x y\n1.5 2\n3 4\n", ["x", "y"], 2),
        ("# x,y\n1.5,2\n3,4\n", ["x", "y"], 2),
        ("# of rooms,y\n1,2\n3,4\n", ["# of rooms", "y"], 2),
        ('"net\nprice",y\n1,2\n3,4\n', ["net price", "y"], 2),
        ("full name\nAnn Lee\nBo Ek\n", ["full name"], 2),
        ("when\n2024-01-05 08:30\n2024-01-06 09:30\n", ["when"], 2),
        ("# by us\nheight\n1.5\n2\n", ["height"], 2),
        ("a,b,remark\n1,2\n3,4,late\n5,6\n", ["a", "b", "remark"], 3),
        ("a,b,empty\n1,2,\n3,4,\n", ["a", "b", "empty"], 2),
        ("grade,n\nGood,1\nPoor,2\nAverage,3\n", ["grade", "n"], 3),
        ("name,x,kind\nAnn,1,a\nBo,2,b\nMax,,a\n", ["name", "x", "kind"], 3),
        ("fuel,x,kind\nEsso,1,a\nAral,2,b\nTotal,5,a\n", ["fuel", "x", "kind"], 3),
        ("who\tphone\na\t555 1234\nb\t555 1235\n" + "c\t555 1236\n" * 9, ["who", "phone"], 11),
        ("a\t+44 7700 900\nb\t+44 7700 901\na\t+44 7700 900\n", ["column 1", "column 2"], 3),
        ("name,x,y\nAnn,NA,NA\nBo,1,2\nCy,,\n", ["name", "x", "y"], 3),
    ],
)
def test_names_and_rows(read, text, names, rows):
    table = read(text)
    assert (list(table), len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("", ["table.csv: it is empty"]),
        (" \n,,\n", ["it is empty"]),
        (HEADER, ["no rows below the header"]),
        ("0,1,2\n5.5,6,7\n8,9,1\n", ["line 1", "'0 1 2'", "--header 1", "--header 0"]),
        ("Sales for March\nx y z\n1 2 3\n4 5 6\n", ["line 2", "--header 2", "--header 1"]),
        ("1,x,3\n4,5,6\n7,8,9\n", ["line 1", "--header"]),
        ("a|b,1,2\nc|d,3,4\n", ["splits as well", '--sep ","', '--sep "|"']),
        ("a|b, 3\nc|d, 4\n", ["splits as well"]),
        ("1,a;b\n2,c;d\n", ['--sep ","', '--sep ";"']),
        ("height\n1,5\n2,5\n3,5\n", ["line 1", "'height'", "--sep"]),
        (CLEAN.replace("Bo", "Ek, Bo"), ["line 5", "5 cells", "has 4"]),
        (CLEAN.replace("Renée,", ""), ["line 4", "3 cells"]),
        (CLEAN + "5", ["line 6", "1 cell"]),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", ["line 3", "2 cells"]),
        (CLEAN.replace("Renée", '"Renée'), ["line 4", "quote"]),
        (CLEAN.replace("7,b", '7,"b'), ["line 5", "quote"]),
        ('a,b\n"x\ny",1\nz,2\nz,3\nz,oops\n', ["line 6", "'oops'"]),
        ('[{"a": 1, "b": 2},\n {"a": 3, "b": 4}]', ["JSON"]),
        ("<!DOCTYPE html>\n<html>\n<p>Not found</p>\n", ["web page"]),
        (b"\x1f\x8b\x08\x00", ["compressed"]),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), ["not text"]),
    ],
)
def test_refusals(refusal, text, parts):
    message = refusal(text)
    assert [part for part in parts if part not in message] == []


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ('1,"a|b"', [1, "a|b"]),
        ('1;"a,b"', [1, "a,b"]),
        ("a;1,5", ["a", 1.5]),
        ("Lee, Ann|3", ["Lee, Ann", 3]),
    ],
)
def test_a_second_separator_that_is_explained(read, line, cells):
    assert read(f"{line}\n" * 3).iloc[0].tolist() == cells


def test_options_overrule(read):
    assert list(read("0,1,2\n5.5,6,7\n", header=1)) == ["0", "1", "2"]
    assert len(read("0,1,2\n5.5,6,7\n", header=0)) == 2
    assert_frame_equal(read("a,b,c,d\n1,2,3,4\n" + CLEAN, header=3), TABLE)
    assert read("height\n1,5\n2,5\n", sep=";")["height"].tolist() == [1.5, 2.5]
    assert_frame_equal(read(SAME["tabs"], sep="tab"), TABLE)


@pytest.mark.parametrize(
    "option", [{"sep": ";;"}, {"decimal": ";"}, {"dates": "dym"}, {"header": -1}, {"header": 99}]
)
def test_bad_options(refusal, option):
    assert str(*option.values()) in refusal(CLEAN, **option)


PIECES = [*',,,;\t"\n\n\n\n #?-%(', "a", "NA", "Total", "1", "007", "1.234", "2,5", "1/2/2024"]


@settings(max_examples=200, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_gives_a_table_or_one_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(text.encode())
    try:
        table = read_table(path)
    except ValueError as error:
        assert str(error).startswith(("any.csv: line ", "any.csv: it "))
        assert "\n" not in str(error)
    else:
        assert table.size and table.columns.is_unique


def test_spaced_digits_between_tabs_are_not_split_silently(read, refusal):
    text = "a\t555 123 4567\t1\nb\t555 123 4568\t2\na\t555 123 4569\t3\n"
    assert "--sep space" in refusal(text)
    assert read(text, sep="tab").shape == (3, 3)
    assert read(text, sep="space").shape == (3, 5)


QUOTED = st.text('ab ,;"\n\t', max_size=6).map(lambda text: f"x{text}y")


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(
    st.lists(st.tuples(QUOTED, QUOTED), min_size=1, max_size=4),
    st.sampled_from([",", ", ", ";  ", "\t"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_quoted_cells_come_back_whole_and_lines_keep_their_numbers(
    tmp_path_factory, rows, gap, end
):
    lines = [
        gap.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in [("p", "q"), *rows]
    ]
    text = "Title\n" + "\n".join(lines) + "\n"
    path = tmp_path_factory.getbasetemp() / "quoted.csv"
    path.write_text(text, encoding="utf-8", newline=end)
    assert list(read_table(path, sep=gap[0], header=2).itertuples(index=False)) == rows
    path.write_text(text + gap.join("rst"), encoding="utf-8", newline=end)
    with pytest.raises(ValueError, match=f"line {text.count(chr(10)) + 1}, 'r s t', has 3 cells"):
        read_table(path, sep=gap[0], header=2)


@pytest.mark.parametrize("name", ["a b", "a  b", "a\nb"])
def test_quoted_spaces_between_spaces(read, name):
    assert read(f'n   x\n1  "{name}"\n2 "c"\n', sep="space")["x"].tolist() == [name, "c"]


def test_an_open_quote_on_the_last_line_after_an_inch_mark(refusal):
    assert "line 3 opens a quote" in refusal('size,kind\n4",a\n5","b\n')


def test_thousands_of_short_rows(read):
    table = read("a,b,remark\r\n" + "1,2\r\n3,4\r\n5,6,late\r\n" * 1500)
    assert (table["b"].sum(), table["remark"].count()) == (12 * 1500, 1500)


def test_a_line_without_end(refusal):
    assert "line 1 is too long" in refusal("1 " * 5_000_000)


def test_a_title_above_one_column_of_words(read, refusal):
    text = "Our report\n\nkind\nred\nblue\n"
    assert "--header 3" in refusal(text) and "--header 1" in refusal(text)
    assert read(text, header=3).to_dict("list") == {"kind": ["red", "blue"]}
    assert read("kind\n\nred\n\nblue\n\n").to_dict("list") == {"kind": ["red", "blue"]}


@pytest.mark.parametrize("names", [["Lee, Ann", "Ek, Bo"], ["Ann B Lee", "Bo C Ek", "Cy de Wit"]])
def test_one_column_of_phrases_is_not_split_silently(read, refusal, names):
    text = "\n".join(["name", *names])
    assert "--sep tab" in refusal(text)
    assert read(text, sep="tab").to_dict("list") == {"name": names}


@pytest.mark.parametrize("ending", ["", "Source: a survey\n"])
def test_a_file_long_enough_for_threads_reads_as_its_first_rows_do(read, ending):
    header, rows = (
        "id;size;day;price;note\n",
        '007;1,5;01/02/2024;?;"a\nb"\n1;NA;13/02/2024;5 €;c\n',
    )
    short, long = (read(header + rows * times + ending) for times in (2, 20_000))
    assert_frame_equal(long, pd.concat([short] * 10_000, ignore_index=True))
    about_columns = [[n for n in each.attrs["notes"] if "Column" in n] for each in (short, long)]
    assert about_columns[0] == about_columns[1] != []


def test_the_first_fault_in_a_long_file_is_the_one_named(refusal):
    rows = "1.5,2.5\n" * 90_000
    assert "line 90002, column 'a'" in refusal(f"a,b\n{rows}x,2\n{rows}1,y\n")
    assert "line 90002, '1 2 3', has 3 cells" in refusal(f"a,b\n{rows}1,2,3\n{rows}")
