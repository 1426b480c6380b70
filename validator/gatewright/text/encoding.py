"""A document's bytes as text. The hook imports this, so it imports nothing."""

UTF16_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


def decoded(data: bytes) -> str:
    """UTF-16, which Windows PowerShell writes, is read too, so that such a file is not taken for another document.

    `check` still refuses it, since git shows a reviewer no diff of it.
    """
    if data.startswith(UTF16_BYTE_ORDER_MARKS):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "replace")
