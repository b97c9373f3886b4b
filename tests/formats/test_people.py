import pytest

from bnspkid.core.errors import InputError
from bnspkid.core.names import Person
from bnspkid.formats.people import read_people

JANE, MARINE = Person("Jane Doe"), Person("Marine Le Pen")
JANIE = Person("Jane Doe", ("Janie", "J. Doe"))


def people(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return read_people(folder / name)


@pytest.mark.parametrize(
    ("name", "text", "jane"),
    [
        ("a.txt", "# cast\n\n Jane  Doe \nMarine_Le_Pen\nJANE DOE\n", JANE),
        ("a.txt", "Jane Doe | Janie | J. Doe\nMarine Le Pen", JANIE),
        ("a.txt", "Jane Doe, Janie, J. Doe\nMarine Le Pen", JANIE),
        ("a.txt", "Jane Doe (Janie, J. Doe)\nMarine Le Pen (guest)", JANIE),
        ("a.txt", "Hosts:\n1. Jane Doe\nGuests\n- Marine Le Pen", JANE),
        ("a.txt", "Doe, Jane\nLe Pen, Marine", JANE),
        ("a.csv", '"Doe, Jane"\n"Le Pen, Marine"\n', JANE),
        ("a.csv", "Name\nDoe, Jane\nMarine Le Pen\n", JANE),
        ("a.csv", "Jane Doe,Janie,J. Doe\nMarine Le Pen,,\n", JANIE),
        (
            "a.csv",
            'Guests of May\n\nID,Name,Aliases\n1,Jane Doe,"Janie; J. Doe"\n2,Marine Le Pen',
            JANIE,
        ),
        ("a.CSV", "\ufeffNOM;Prénom;Fonction\r\nDoe;Jane;x\r\n;;\r\nLe Pen;Marine;y\r\n", JANE),
        ("a.csv", "Name,Surname\nJane,Doe\nMarine,Le Pen", JANE),
        ("a.tsv", "role\tspeaker\nhost\tJane Doe\nguest\tMarine Le Pen", JANE),
    ],
)
def test_lists_as_people_write_them(tmp_path, name, text, jane):
    assert people(tmp_path, name, text) == (jane, MARINE)


def test_commas_that_other_lines_or_a_suffix_settle(tmp_path):
    found = people(tmp_path, "a.txt", "Doe, Jane\nRoe, Al\nSanz Ruiz, Eva\nAl Poe, Jr.")
    assert [person.name for person in found[2:]] == ["Eva Sanz Ruiz", "Al Poe Jr."]


def test_odd_names_stay_text(tmp_path):
    assert people(tmp_path, "a.csv", "name\nNA\n001\n") == (Person("NA"), Person("001"))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "Jane,Doe\nAl,Roe", "line 1: .* add a first row"),
        ("a.csv", "Jane Doe,speaker\nAl Roe,host", "add a first row"),
        ("a.txt", "Al Roe\nJane Doe, Senator", "line 2: .*First Last"),
        ("a.txt", "\n# nobody\n", "no names"),
    ],
)
def test_ambiguous_lists_get_a_message(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        people(tmp_path, name, text)


def test_other_columns_are_a_persons_fields_but_contact_details_are_not(tmp_path):
    (tmp_path / "guests.csv").write_text(
        "Name;Party;Role;E-mail;Reach on\n"
        "Ann Lee;Green;;ann@example.org;+44 20 7946 0000\n"
        "Bo Ray;;Mayor;;bo@example.org\n"
        "ann lee;Blue;Senator;;\n"
    )
    fields = [person.fields for person in read_people(tmp_path / "guests.csv")]
    assert fields == [{"party": "Green", "role": "Senator"}, {"role": "Mayor"}]
