import shutil

import pytest

from firstbad.replay.toolchains.actions.package_metadata import package_outputs

CLASSIFIERS = "".join(
    f"Classifier: Programming Language :: Python :: {end}\n" for end in ("3", "3.9", "3.14")
)


@pytest.mark.parametrize(("kind", "name"), [("zip", "a-1.dist-info/METADATA"), ("gztar", "a-1/PKG-INFO")])
def test_the_matrix_comes_from_the_classifiers_of_a_wheel_or_an_sdist(tmp_path, kind, name):
    (tmp_path / name).parent.mkdir()
    (tmp_path / name).write_text(f"Name: a\nVersion: 1\n{CLASSIFIERS}\nClassifier: in the description")
    shutil.make_archive(tmp_path / "dist/a", kind, tmp_path, name.partition("/")[0])
    outputs = package_outputs(tmp_path / "dist", free_threaded=True)
    assert outputs["supported_python_classifiers_json_array"] == '["3.9", "3.14", "3.14t"]'
    assert (outputs["package_name"], outputs["package_version"]) == ("a", "1")
