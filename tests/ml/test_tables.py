import csv
import datetime
import decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.ml.tables import options as limits
from engine.ml.tables._name_matching import find_name
from engine.ml.tables.options import ReadOptions
from engine.ml.tables.reader import read_table

CLEAN = 'item,price,sold\ntea,1.5,3\n"jam, red",2.25,10\nrye,-4.0,7\n'
ROWS = [["tea", 1.5, 3], ["jam, red", 2.25, 10], ["rye", -4.0, 7]]


@pytest.fixture
def read(tmp_path):
    def read_text(text, /, *, saved_as="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(saved_as))
        return read_table(path, ReadOptions(**options))

    return read_text


def values(column):
    return [None if pd.isna(value) else value for value in column]


def one_column(read, *cells, **options):
    text = "name;x\n" + "".join(f"r;{cell}\n" for cell in cells)
    return values(read(text, **options).frame.x)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (CLEAN, {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        (CLEAN.replace("\n", "\r").rstrip(), {}),
        ("item;price;sold\ntea;1,5;3\njam, red;2,25;10\nrye;-4,0;7\n", {}),
        ("item\tprice\tsold\ntea\t1.5\t3\njam, red\t2.25\t10\nrye\t-4\t7\n", {}),
        ('item , price, sold\n tea , 1.5, 3\n"jam, red", "2.25", 10\nrye, -4, 7\n', {}),
        (CLEAN.replace("\n", ",\n") + ",,,\n,,,\n", {}),
        ("Prices, March\n\n" + CLEAN, {"Above the column names": 1}),
        ("Exported,2024-03-01\nBy,shop\n\n" + CLEAN, {"Above the column names": 2}),
        ("sep=,\n" + CLEAN, {"Above the column names": 1}),
        ("goods,figures,figures\n" + CLEAN, {"Above the column names": 1}),
        (CLEAN.replace("rye", "\n  \nrye"), {"Empty": 2}),
        (CLEAN.replace("tea", ",$,-\ntea"), {"Units or descriptions below the column names": 1}),
        (CLEAN + "Total,-0.25,20\n", {"Totals": 1}),
        (CLEAN + "Source: the till\n", {"A note below the table": 1}),
        (CLEAN.replace("rye", "item,price,sold\nrye"), {"A repeat of the column names": 1}),
        (
            CLEAN.replace("tea", ",EUR,jars\ntea"),
            {"Units or descriptions below the column names": 1},
        ),
    ],
)
def test_a_file_saved_another_way_reads_the_same_and_accounts_for_its_rows(read, text, left_out):
    table = read(text)
    assert list(table.frame) == ["item", "price", "sold"]
    assert table.frame.to_numpy().tolist() == ROWS
    assert {row.reason: row.rows for row in table.left_out} == left_out


def test_a_first_row_of_gaps_is_data(read):
    assert len(read("a,b,c\ntea,-,-\njam,1,2\nrye,3,4\n").frame) == 3
    assert len(read("a,b\nNA,NA\n1,2\n3,4\n").frame) == 3


def test_decimal_commas_add_up(read):
    assert read("item;price\ntea;1,5\njam;2,25").frame.price.sum() == 3.75
    assert read("price\n1,5\n2,25").frame.price.sum() == 3.75


def test_na_is_a_label_among_labels_and_a_gap_among_numbers(read):
    text = "region,sales\nNA,1\n,NA\nEU,3\n"
    frame = read(text).frame
    assert (values(frame.region), values(frame.sales)) == (["NA", None, "EU"], [1, None, 3])
    assert values(read(text, missing=["na"]).frame.region) == [None, None, "EU"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "2"], [1234.5, 2]),
        (["1,234.5", "12,34,567"], [1234.5, 1234567]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["(3.5)", "3.5-", "−3.5", "+１２"], [-3.5, -3.5, -3.5, 12]),
        (["$1.50", "-$2", "3"], [1.5, -2, 3]),
        (["12 kg", "1.5 kg"], [12, 1.5]),
        (["40%", "2,5 %"], [0.4, 0.025]),
        (["1e3", "#DIV/0!", "inf"], [1000, None, None]),
        (["00123", "45678"], ["00123", "45678"]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
        (["1", "2", "3+"] * 3, ["1", "2", "3+"] * 3),
        (["TRUE", "false", ""], [True, False, None]),
        (["Yes", " yes", "Yes", "YES.", "No"], ["Yes"] * 4 + ["No"]),
        (["Café", "Cafe\u0301"], ["Café"] * 2),
    ],
)
def test_values_as_people_write_them(read, cells, expected):
    assert one_column(read, *cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24 12:00 AM"],
        ["31.01.2024", "01.02.2024"],
        ["31 Jan 2024", "February 1, 2024"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01T00:00:00Z"],
    ],
)
def test_dates_as_people_write_them(read, cells):
    assert one_column(read, *cells) == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1)]


@pytest.mark.parametrize(
    ("cells", "flag", "option", "first"),
    [
        (["1.234", "2"], "--decimal", {"decimal": ","}, 1234),
        (["1,234", "2"], "--decimal", {"decimal": ","}, 1.234),
        (["1/2/2024"], "--date-order", {"date_order": "day-first"}, pd.Timestamp(2024, 2, 1)),
        (["soon", "1", "2"], "--missing 'soon'", {"missing": ["soon"]}, None),
        (["1,5", "2.5", "2.25"], "--text 'x'", {"text": ["X"]}, "1,5"),
        (["300 g", "1 kg", "2 kg"], "--text 'x'", {"text": ["x"]}, "300 g"),
        (["2024-13-01", "2024-01-01", "2024-01-02"], "--text", {"text": ["x"]}, "2024-13-01"),
    ],
)
def test_a_doubtful_cell_is_named_with_the_option_that_settles_it(read, cells, flag, option, first):
    with pytest.raises(ValueError, match=f"Row 2, column 'x'.*{cells[0]}.*{flag}"):
        one_column(read, *cells)
    assert one_column(read, *cells, **option)[0] == first


def test_another_column_settles_the_decimal_mark_and_says_so(read):
    table = read("a;b\n1.234;0,5\n2.000;1,25\n")
    assert table.frame.a.tolist() == [1234, 2000]
    assert [note.column for note in table.notes] == ["a"]


def test_between_commas_a_point_is_decimal_and_a_quoted_comma_may_be(read):
    assert values(read("a,b\n1.234,x\nNA,y\n").frame.a) == [1.234, None]
    assert values(read('a,b\n"1,5",x\nNA,y\n').frame.a) == [1.5, None]


def test_day_numbers_and_missing_codes_need_an_option(read):
    assert "--dates" in read("a,b\n45292,1\n45293,2\n").notes[0].text
    assert one_column(read, 45292, dates=["x"]) == [pd.Timestamp(2024, 1, 1)]
    assert one_column(read, 20240131, dates=["x"]) == [pd.Timestamp(2024, 1, 31)]
    assert one_column(read, -999, 5, missing=["-999"]) == [None, 5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("\n ,\n", "is empty"),
        ("a,b\n", "no rows"),
        ("1,2\n3,4\n", "--header-row 1"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 has a quotation mark"),
        ('a,b\n1,x\n2,"y\n3,z', "Line 3 has a quotation mark"),
        ("a,b\n1,x\n2,y,z\n3,x\n4,x\n", "Row 3 has more cells"),
    ],
)
def test_a_broken_file_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    with pytest.raises(ValueError, match="--encoding"):
        read("name,n\nCafé,1\n", saved_as=encoding)
    assert read("name,n\nCafé,1\n", saved_as=encoding, encoding=encoding).frame.name[0] == "Café"


def test_a_table_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    with pytest.raises(ValueError, match="more than 2 rows"):
        read(CLEAN)


def test_missing_and_repeated_names_are_made_up(read):
    assert list(read(",a,a,b\n0,1,2,3\n1,4,5,6\n").frame) == ["column 1", "a", "a (2)", "b"]


def test_names_match_whatever_their_case():
    assert find_name(" churned", ["id", "Churned"]) == "Churned"
    with pytest.raises(ValueError, match="Did you mean 'Churned'"):
        find_name("churnd", ["id", "Churned"])
    with pytest.raises(ValueError, match="Type it exactly"):
        find_name("ID", ["id", "Id"])


def test_a_workbook_gives_its_largest_sheet_with_stored_numbers_untouched(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    day = datetime.datetime(2024, 1, 2)
    for row in [["Title"], [], [None, "stored", "typed", "day"], [None, 1.234, "0,5", day]]:
        sheet.append(row)
    book.save(tmp_path / "book.XLSX")
    table = read_table(tmp_path / "book.XLSX")
    assert table.frame.to_dict("records") == [{"stored": 1.234, "typed": 0.5, "day": day}]
    assert "'Data'" in table.notes[0].text
    with pytest.raises(ValueError, match="no sheet 'Date'"):
        read_table(tmp_path / "book.XLSX", ReadOptions(sheet="Date"))


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "price": [decimal.Decimal("1.234"), None],
        "day": [datetime.date(2024, 1, 2), None],
        "region": pa.array(["NA", None]).dictionary_encode(),
        "flag": [True, None],
        "tags": [["a"], []],
    }
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    frame = read_table(tmp_path / "t.parquet").frame
    assert values(frame.iloc[0]) == [1.234, pd.Timestamp(2024, 1, 2), "NA", True, None]
    assert frame.iloc[1].isna().all()


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.csv"])
def test_bytes_that_are_no_table_are_refused(tmp_path, name):
    (tmp_path / name).write_bytes(np.random.default_rng(0).bytes(500))
    with pytest.raises(ValueError, match="The file"):
        read_table(tmp_path / name)


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    rows=st.lists(
        st.tuples(st.text("ab,;|\"'", max_size=6), st.integers(-(10**8), 10**8)),
        min_size=1,
        max_size=8,
    ),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
)
def test_what_the_csv_module_writes_reads_back(tmp_path_factory, rows, separator, mark):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as file:
        written = [(f"x{text}", f"{cents / 100:.2f}".replace(".", mark)) for text, cents in rows]
        csv.writer(file, delimiter=separator).writerows([("name", "amount"), *written])
    expected = [[f"x{text}", cents / 100] for text, cents in rows]
    assert read_table(path).frame.to_numpy().tolist() == expected


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(text=st.text('a1.,;"\n\t -/%(\0é', max_size=40))
def test_any_text_is_read_or_refused_in_our_own_words(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text("a,b\n" * (len(text) % 2) + text, encoding="utf-8")
    try:
        outcome = len(read_table(path).frame) > 0
    except ValueError as error:
        outcome = type(error).__module__.startswith(("builtins", "engine")) and ". " in str(error)
    assert outcome
