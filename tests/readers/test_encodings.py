# ruff: noqa: RUF001 (Turkish has a dotless i)
import pytest

import tincry
from tincry.readers.side.tables import read_side_table
from tincry.readers.tables.headings import Column
from tincry.store.recipes import load_recipe

FOREIGN = [
    ("cp1250", "pękanie osnowy"), ("cp1250", "włókno"), ("cp1250", "pęknięcie"), ("cp1250", "ścinanie"),
    ("cp1250", "rdzeń"), ("cp1254", "matris çatlağı"), ("cp1254", "lif kırılması"), ("cp1254", "ayrışma"),
    ("cp1251", "трещина"), ("cp1251", "шум"), ("gbk", "基体开裂"), ("cp1253", "ρωγμή"),
]  # fmt: skip
WESTERN = [
    "Rißöffnung", "Größe", "fissure arrêtée à l'âme", "créée", "cœur", "daño", "rotação", "Ablösung überall",
    "sprække på træ", "10 mm³", "±45°", "ÄÖ", "unité µm",
]  # fmt: skip


def label_of(tmp_path, label, written_as, **options):
    (tmp_path / "labels.csv").write_bytes(f"hit_id;label\n0;{label}\n".encode(written_as))
    return read_side_table(tmp_path / "labels.csv", [Column("label")], **options)["label"].item()


@pytest.fixture
def code_page(monkeypatch):
    return lambda name: monkeypatch.setattr("locale.getencoding", lambda: name)


@pytest.mark.parametrize(("encoding", "label"), FOREIGN)
def test_a_code_page_is_the_computers_own_or_stated_or_asked_for(tmp_path, code_page, encoding, label):
    code_page(encoding.replace("gbk", "cp936"))
    assert label_of(tmp_path, label, encoding) == label
    for own in ("UTF-8", "cp1252"):
        code_page(own)
        with pytest.raises(tincry.InputError, match=r"labels\.csv.*--encoding"):
            label_of(tmp_path, label, encoding)
        for written_as in (encoding, "utf-8", "utf-16"):
            assert label_of(tmp_path, label, written_as, encoding=encoding) == label


@pytest.mark.parametrize("label", WESTERN)
def test_western_text_needs_nothing(tmp_path, code_page, label):
    code_page("UTF-8")
    assert label_of(tmp_path, label, "cp1252") == label


def test_the_option_reaches_hit_tables_load_curves_and_labels(tmp_path):
    rows = "".join(f"{at};{40 + 20 * (at % 2) + at / 9:.0f};{at % 7}\n" for at in range(40))
    (tmp_path / "test.csv").write_bytes(f"Время;Amplitude (dB);Counts\n{rows}".encode("cp1251"))
    (tmp_path / "test_load.csv").write_bytes("Время;Сила\n0;0\n40;4\n".encode("cp1251"))
    labels = "".join(f"{at};{('шум', 'трещина')[at % 2]}\n" for at in range(40))
    (tmp_path / "labels.csv").write_bytes(f"hit_id;label\n{labels}".encode("cp1251"))
    settings = {"read.columns": {"Время": "time (s)", "Сила": "load (kN)"}, "load.offset_s": 0}
    hits = tincry.train(
        tmp_path / "test.csv", labels=tmp_path / "labels.csv", encoding="cp1251", settings=settings
    ).hits
    assert hits.loc[1, ["label", "load_n"]].tolist() == ["трещина", 100]
    with pytest.raises(tincry.InputError, match="no encoding 'polish'"):
        tincry.analyze(tmp_path / "test.csv", encoding="polish")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_a_recipe_in_any_unicode(tmp_path, encoding):
    (tmp_path / "mine.toml").write_bytes('description = "Próbka"\r\nseed = 3\r\n'.encode(encoding))
    assert (load_recipe(tmp_path / "mine.toml").description, load_recipe(tmp_path / "mine.toml").seed) == ("Próbka", 3)
