import io
import json
import sys
import zipfile

import pytest

import outlayer

DENSE = {"class_name": "Dense", "config": {"name": "head", "units": 1, "activation": "softmax"}}
MODEL = json.dumps({"class_name": "Sequential", "config": {"layers": [DENSE]}})


def archive(config, name="config.json"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr(name, config)
    return buffer.getvalue()


def hdf5(**attributes):
    h5py = pytest.importorskip("h5py")
    with h5py.File(buffer := io.BytesIO(), "w") as file:
        file.attrs.update(attributes)
        file["model_weights"] = h5py.ExternalLink("missing.h5", "/")
    return buffer.getvalue()


DAMAGED = {
    "truncated.keras": (lambda: archive(MODEL)[:-30], "truncated"),
    "empty.keras": (bytes, "truncated"),
    "other.keras": (lambda: archive(MODEL, "other.json"), "no config.json"),
    "bomb.keras": (lambda: archive(b" " * (2**25 + 1)), "larger than the limit"),
    "deep.keras": (lambda: archive("[" * 100_000), "nested too deeply"),
    "layout.keras": (lambda: archive('{"class_name": "Sequential", "config": {"layers": [3]}}'), "not laid out"),
    "truncated.h5": (lambda: hdf5(model_config=MODEL)[:900], "truncated"),
    "truncated.json": (lambda: MODEL[:-5].encode(), "not valid JSON"),
    "keras_metadata.pb": (lambda: b"\x0a\x7fshort", "truncated"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_reported_and_the_others_are_checked(name, write, run):
    make, words = DAMAGED[name]
    write(name, make())
    write("z.keras", archive(MODEL))
    damaged, other = run("lint", "--output-format", "json").json["findings"]
    assert (damaged["rule"], other["rule"]) == ("unreadable-file", "softmax-one-node")
    assert words in damaged["message"]


def test_a_byte_that_crashes_the_hdf5_library_costs_one_file(write, run):
    whole = hdf5(model_config=MODEL, keras_version="2.4.0")
    write("a.h5", whole.replace(b"keras_version\0\0\0\x19\x01", b"keras_version\0\0\0\x19\x6a"))
    write("b.h5", whole)
    result = run("lint")
    assert (result.code, result.err) == (1, "")
    assert "damaged" in result.out
    assert "softmax-one-node" in result.out


def test_without_h5py_only_hdf5_files_go_unread(write, run, monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    write("a.h5", b"\x89HDF\r\n\x1a\n")
    write("b.keras", archive(MODEL))
    unread, other = run("lint", "--output-format", "json").json["findings"]
    assert (unread["rule"], unread["severity"], other["rule"]) == ("unreadable-file", "warning", "softmax-one-node")
    assert "h5py is not installed" in unread["message"]
    assert "Python 3.14" in unread["help"]
    assert run("lint", "a.h5").code == 1


def test_hdf5_in_memory_is_read_and_no_neighbour_is_imported(write):
    write("h5py.py", "raise SystemExit")
    report = outlayer.lint("a.h5", unsaved={"a.h5": hdf5(model_config=MODEL)})
    assert [finding.rule for finding in report.findings] == ["softmax-one-node"]


def test_hdf5_is_known_by_its_content(read):
    [pairing] = read(hdf5(model_config=MODEL, keras_version="2.4.0", training_config='{"loss": "mse"}'), "old.keras")
    assert (pairing.loss.name, pairing.output.layer, pairing.variant) == ("mean_squared_error", "head", "tf_keras")
    assert read(hdf5(title="measurements"), "data.h5") == []


def test_a_custom_layer_with_a_familiar_name_is_unknown(read):
    [pairing] = read(
        archive(MODEL.replace('{"class_name": "Dense"', '{"module": "mine", "class_name": "Dense"')), "a.keras"
    )
    assert (pairing.output.from_layer, pairing.output.steps) == (False, ())


def test_a_cycle_in_the_graph_ends(read):
    loop = {"class_name": "Dropout", "name": "a", "config": {}, "inbound_nodes": [[["a", 0, 0, {}]]]}
    model = {"class_name": "Functional", "config": {"layers": [loop], "output_layers": [["a", 0, 0]]}}
    [pairing] = read(archive(json.dumps(model)), "a.keras")
    assert not pairing.output.from_layer


@pytest.mark.parametrize("item", ["{},", "[],", '"ab",'])
def test_a_config_that_would_fill_the_memory_is_refused_before_it_is_parsed(write, item):
    write("a.keras", archive("[" + item * 2_000_000 + "0]"))
    (finding,) = outlayer.lint("a.keras").findings
    assert "more than the limit" in finding.message


def test_an_archive_of_countless_files_is_refused(write):
    with zipfile.ZipFile(write("a.keras", b""), "w") as crowded:
        for number in range(50):
            crowded.writestr(f"{number:060000}", "")
    (finding,) = outlayer.lint("a.keras").findings
    assert "far more files" in finding.message
