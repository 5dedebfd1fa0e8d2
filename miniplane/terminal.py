"""Text from the cluster is shown in a terminal, and never obeyed by it."""


def printable(text: str) -> str:
    r"""The text, with each control character but newline and tab spelled out, as in `\x1b`."""
    if text.isprintable():
        return text
    return "".join(
        each if each.isprintable() or each in "\n\t" else ascii(each)[1:-1] for each in text
    )
