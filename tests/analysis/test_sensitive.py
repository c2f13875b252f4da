"""Copies of sensitive columns: their forms, paths, makers and readers."""

import pytest

from atlas_bridge import BridgeError
from tests.analysis.small import built, configured, flow, full, ran, rows

PEOPLE = "create table people (id int, email text, city text)"
EMAIL = {"columns": {"PII": ["people.email"]}}
FORMS = {
    "select email as v from people": "verbatim",
    "select v from (select email as v from people)": "verbatim",
    "select lower(email) as v from people": "transformed",
    "select base64_encode(email) as v from people": "transformed",
    "select mine.md5(email) as v from people": "transformed",
    "select md5(email) as v from people": "hashed",
    "select sha2(lower(trim(email)), 256) as v from people": "hashed",
    "select upper(md5(email)) as v from people": "hashed",
    "with h as (select md5(email) as m from people) select m as v from h": "hashed",
    "select md5(email) as v from people where email like '%a'": "hashed",
    "select case when email is null then null else md5(email) end as v from people": "hashed",
    "select md5(email) || email as v from people": "transformed",
    "select md5(id) || email as v from people": "transformed",
    "select coalesce(md5(city), email) as v from people": "transformed",
    "select case when id > 1 then md5(email) else email end as v from people": "transformed",
    "select md5(email) as v from people union all select lower(email) from people": "transformed",
    "select md5(email) as v from people union all select email from people": "verbatim",
    "with h as (select email as e, md5(city) as m from people) select m || e as v from h": "transformed",
    "select md5(city) || email as v from (select city, email from people)": "transformed",
    "select md5(email) || e as v from people p join people q(i, e, c) on i = p.id": "transformed",
    "select count(distinct email) as v from people": "aggregated",
    "select sum(length(email)) as v from people": "aggregated",
    "select max(email) as v from people": "transformed",
    "select listagg(email, ',') as v from people": "transformed",
    "select array_agg(email) as v from people": "transformed",
    "select array_unique_agg(email) as v from people": "transformed",
    "select median(email) as v from people": "transformed",
    "select percentile_disc(0.5) within group (order by email) as v from people": "transformed",
    "select email || count(*) as v from people group by email": "transformed",
    "select email || count(email) as v from people group by email": "transformed",
    "select count(email) as v from people union all select email from people": "verbatim",
    "select lag(email) over (order by id) as v from people": "transformed",
    "select max(md5(email)) as v from people": "hashed",
    "select id as v from people where email = 'a'": None,
    "select row_number() over (partition by email order by id) as v from people": None,
}


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    log = [f"create table t{number} as {query}" for number, query in enumerate(FORMS)]
    answer = built(tmp_path_factory.mktemp("forms"), PEOPLE, *log, sensitive=EMAIL).report("sensitive")
    return dict(rows(answer, "copies", "dataset", "form"))


@pytest.mark.parametrize(("number", "query"), list(enumerate(FORMS)))
def test_the_form_of_a_copy(forms, number, query):
    assert forms.get(f"t{number}") == FORMS[query]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("copies")
    built(
        made,
        PEOPLE,
        ran("create table step as select id, email as contact from people", "03-02"),
        ran("create table mart as select id, lower(contact) as mail from step", "03-03"),
        ran("create table hashes as select md5(mail) as h from mart", "03-04", "hal"),
        ran("create table hashes2 as select h from hashes", "03-05", "hal"),
        ran("create table backup as select * from people", "03-06", "chen"),
        ran("copy into 's3://out/mail/' from (select mail from mart) header = true", "03-07", "max"),
        ran("create table gone as select email from people", "03-08"),
        ran("drop table gone", "03-09"),
        ran("select mail from mart", "03-10", "ann"),
        ran("select id from hashes2, backup", "03-10", "bob"),
        ran("select h from hashes2", "03-10", "bob"),
        datasets=[{"name": full("people"), "columns": [{"name": "city", "tags": ["Place"]}]}],
        processes=[flow("hashes2", "s3://far/away/")],
    )
    return made


def test_every_copy_with_its_form_use_maker_and_readers(folder):
    answer = configured(folder, sensitive=EMAIL).report("sensitive", "pii")
    assert sorted(rows(answer, "copies", "dataset", "column", "form", "use", "made_by")) == [
        ("backup", "email", "verbatim", "never read", ["chen"]),
        ("gone", "email", "verbatim", "gone", ["etl"]),
        ("hashes", "h", "hashed", "intermediate", ["hal"]),
        ("hashes2", "h", "hashed", "read", ["hal"]),
        ("mart", "mail", "transformed", "read", ["etl"]),
        ("s3://out/mail/", "mail", "transformed", "never read", ["max"]),
        ("step", "contact", "verbatim", "intermediate", ["etl"]),
    ]
    assert dict(rows(answer, "copies", "dataset", "readers"))["mart"] == ["ann", "hal", "max"]
    assert rows(answer, "origins", "dataset", "column", "copies") == [("people", "email", 6)]
    path = dict(rows(answer, "paths", "dataset", "path"))["s3://out/mail/"]
    assert path == "people.email -> step.contact -> mart.mail -> s3://out/mail/#mail"
    assert rows(answer, "could_go", "dataset", "what", "feeds") == [
        ("backup", "the columns", []),
        ("s3://out/mail/", "the dataset", []),
        ("hashes", "the dataset", ["hashes2"]),
        ("step", "the dataset", ["mart"]),
    ]
    assert rows(answer, "gaps", "dataset", "columns", "writes") == [("hashes2", ["h"], "s3://far/away/")]


def test_a_tag_marks_a_column_unless_the_settings_name_others(folder):
    assert rows(configured(folder).report("sensitive"), "copies", "tag", "dataset") == [("Place", "backup")]
    answer = configured(folder, sensitive={"tags": ["PII"]}).report("sensitive")
    assert answer["summary"].startswith("No column is marked")


def test_a_match_that_is_made_from_another_is_a_copy_and_an_idle_pattern_is_named(folder):
    answer = configured(folder, sensitive={"columns": {"PII": ["*MAIL*", "ssn"]}}).report("sensitive", "PII")
    assert rows(answer, "origins", "dataset", "column") == [("people", "email")]
    assert "The pattern ssn of PII matches no column." in answer["notes"]


def test_a_name_narrows_it_to_what_is_made_from_there(folder):
    bridge = configured(folder, sensitive=EMAIL)
    assert rows(bridge.report("sensitive", "hashes"), "copies", "dataset", "form") == [("hashes2", "hashed")]
    with pytest.raises(BridgeError, match="not marked as sensitive"):
        bridge.report("sensitive", "people.id")


def test_the_most_exposing_path_counts_though_it_is_longer_and_cycles_end(tmp_path):
    bridge = built(
        tmp_path,
        PEOPLE,
        "create table mixed as select md5(email) as v from people",
        "create table a as select email from people",
        "insert into mixed select email from a",
        "insert into people (email) select v from mixed",
        sensitive=EMAIL,
    )
    answer = bridge.report("sensitive")
    assert rows(answer, "copies", "dataset", "form") == [("a", "verbatim"), ("mixed", "verbatim")]
    assert rows(answer, "paths", "path")[1] == "people.email -> a.email -> mixed.v"


def test_a_copy_is_followed_through_a_temporary_table(tmp_path):
    bridge = built(
        tmp_path,
        PEOPLE,
        "create temporary table tmp as select email, md5(email) as h from people",
        "create table kept as select email as e, h || email as mix from tmp",
        "create temporary table hashes as select md5(email) as h from people",
        "create table safe as select h from hashes",
        sensitive=EMAIL,
    )
    found = dict(rows(bridge.report("sensitive"), "copies", "column", "form"))
    assert found == {"e": "verbatim", "h": "hashed", "mix": "transformed"}


def test_a_star_over_unknown_columns_is_a_gap(tmp_path):
    bridge = built(
        tmp_path,
        "insert into people (email) select x from src",
        "create table everything as select * from people",
        sensitive=EMAIL,
    )
    answer = bridge.report("sensitive")
    assert rows(answer, "gaps", "dataset", "writes") == [("people", "everything")]
    assert "More may be hidden" in answer["summary"]
    assert rows(answer, "sources", "dataset", "column") == [("src", "x")]


@pytest.mark.parametrize(
    ("written", "read", "doubted"),
    [
        ("out/people/", "out/", True),
        ("out/people_", "out/people_0_0_0.csv.gz", True),
        ("out/people/", "out/people/nl.csv", True),
        ("out/people/", "out/places/", False),
        ("out/", "out/places/", False),
    ],
)
def test_files_that_may_be_read_under_another_name_are_a_gap(tmp_path, written, read, doubted):
    log = PEOPLE, f"copy into 's3://b/{written}' from people", f"copy into back from 's3://b/{read}'"
    answer = built(tmp_path, *log, sensitive=EMAIL).report("sensitive")
    assert rows(answer, "gaps", "writes") == (["back"] if doubted else [])


def test_a_table_that_is_read_through_a_view_cannot_go(tmp_path):
    log = "create table step as select id, email from people", "create view v as select email from step"
    answer = built(tmp_path, PEOPLE, *log, ran("select email from v", "03-09", "ann"), sensitive=EMAIL).report(
        "sensitive"
    )
    assert rows(answer, "could_go", "dataset") == []
    assert ("step", "read", ["ann", "etl"]) in rows(answer, "copies", "dataset", "use", "readers")


def test_a_column_that_was_only_selected_may_be_in_a_copy_of_all_columns(tmp_path):
    log = "create table backup as select * from people", "select email from people"
    answer = built(tmp_path, *log, sensitive=EMAIL).report("sensitive")
    assert rows(answer, "gaps", "dataset", "columns", "writes") == [("people", ["email"], "backup")]
