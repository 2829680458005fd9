import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from firstbad.text import decode, encoding_of

TEXT = "café ✓\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "utf-16-le", "utf-16-be"])
def test_text_is_read_and_written_back_as_it_was_saved(encoding):
    data = TEXT.encode(encoding)
    assert (decode(data), TEXT.encode(encoding_of(data))) == (TEXT, data)


def test_big_endian_marks():
    assert decode(codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be")) == TEXT
    assert decode(codecs.BOM_UTF32_BE + TEXT.encode("utf-32-be")) == TEXT


def test_what_is_not_unicode_is_read_as_windows_wrote_it():
    assert decode("café €".encode("cp1252")) == "café €"


@given(st.sampled_from([b"", b"\0", codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF32_BE]), st.binary())
def test_any_bytes_become_text_that_can_be_printed(start, rest):
    decode(start + rest).encode()
