"""What hynek/build-and-inspect-python-package says of the package that it has built."""

import email.parser
import json
import re
import tarfile
import zipfile
from pathlib import Path

from firstbad.text import decode

_MAX_BYTES = 1 << 20
_CLASSIFIER = re.compile(r"Programming Language :: Python :: (\d+)\.(\d+)")


def package_outputs(dist: Path, free_threaded: bool) -> dict[str, str]:
    metadata, versions = email.parser.HeaderParser().parsestr(decode(_metadata(dist))), []
    for found in filter(None, map(_CLASSIFIER.fullmatch, metadata.get_all("Classifier", []))):
        has_sibling = free_threaded and (int(found[1]), int(found[2])) >= (3, 14)
        versions += [f"{found[1]}.{found[2]}{suffix}" for suffix in ("", "t")[: 1 + has_sibling]]
    return {
        "package_name": metadata.get("Name", ""),
        "package_version": metadata.get("Version", ""),
        "supported_python_classifiers_json_array": json.dumps(versions),
        "supported_python_classifiers_json_job_matrix_value": json.dumps({"python-version": versions}),
    }


def _metadata(dist: Path) -> bytes:
    for file in sorted(path for path in dist.iterdir() if path.is_file() and not path.is_symlink()):
        if zipfile.is_zipfile(file):
            with zipfile.ZipFile(file) as wheel:
                for name in filter(re.compile(r"[^/]+\.dist-info/METADATA").fullmatch, wheel.namelist()):
                    with wheel.open(name) as content:
                        return content.read(_MAX_BYTES)
        elif tarfile.is_tarfile(file):
            with tarfile.open(file) as sdist:
                for member in sdist:
                    if re.fullmatch(r"[^/]+/PKG-INFO", member.name) and (inner := sdist.extractfile(member)):
                        return inner.read(_MAX_BYTES)
    return b""
