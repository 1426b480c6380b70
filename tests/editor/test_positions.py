"""Offsets and the protocol's positions, there and back."""

from hypothesis import strategies as st
from lsprotocol import types as lsp
from pygls.workspace import PositionCodec

from gatewright.editor.positions import EditorText
from gatewright.text.source import Source
from support.seeded import given


@given(st.text("a\n\r\v\f\x1c\x85\u2028\ufeff\U0001f600é"), st.sampled_from(["utf-8", "utf-16", "utf-32"]))
def test_an_edit_lands_where_a_repair_would(text, encoding):
    source = Source("a.md", text.encode())
    document = EditorText(text, PositionCodec(encoding))
    for offset in range(len(source.text) + 1):
        place = document.range(offset, offset)
        assert document.offset(place.start) == offset
        edited = document.changed(lsp.TextDocumentContentChangePartial(place, "X")).text
        assert Source("a.md", edited.encode()).text == f"{source.text[:offset]}X{source.text[offset:]}"
