import io
import zipfile

from firstbad.predicate.packing import pack


def test_a_library_comes_with_what_it_needs_unless_it_is_compiled(tmp_path, monkeypatch):
    files = {
        "main.py": "import json\ndef later():\n    import pure.part, compiled, not_installed\n",
        "pure/__init__.py": "import needed\ndef rarely():\n    import optional\n",
        "pure/data.txt": "",
        "needed.py": "",
        "optional.py": "",
        "compiled/__init__.py": "",
        "compiled/part.so": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    names = zipfile.ZipFile(io.BytesIO(pack(tmp_path / "main.py"))).namelist()
    assert names == ["__main__.py", "needed.py", "pure/__init__.py", "pure/data.txt"]
