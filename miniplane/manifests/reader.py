"""Reads the YAML and JSON that people write, and remembers the line of every field.

Values are built straight from the parser's events. So only JSON's types come out (a date stays
text), a repeated key is caught, and the limits hold before any memory is spent.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import yaml

from miniplane.manifests.document import Document as Document
from miniplane.manifests.document import Field
from miniplane.manifests.document import ManifestError as ManifestError
from miniplane.manifests.scalars import KUBECTL, TAG_PREFIX, Dialect, Scalar, unsupported_tag
from miniplane.manifests.syntax_errors import MAX_DEPTH, TOO_DEEP, explain, pasting_mistake

T = TypeVar("T")

MAX_BYTES = 4 * 2**20
# The characters that all the aliases in a file may stand for.
MAX_EXPANSION = 2**20
# For this many syntax errors in a file, we search for the line that is really to blame.
_MOST_SEARCHES = 5

# Before a `---`, or between two JSON objects.
_NEXT_DOCUMENT = re.compile(r"^(?=---(?:\s|\Z))|(?<=\}\n)(?=\{)", re.MULTILINE)
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
_COLLECTION_TAGS = (None, f"{TAG_PREFIX}map", f"{TAG_PREFIX}seq")


def read_manifests(
    data: bytes, source: str, dialect: Dialect = KUBECTL
) -> list[Document | ManifestError]:
    """Each object in the file, or what is wrong with it. A bad one does not affect the rest."""
    return [
        manifest
        for each in _read(data, source, dialect)
        for manifest in ([each] if isinstance(each, ManifestError) else _objects(each, source))
    ]


def read_yaml(data: bytes, source: str, dialect: Dialect = KUBECTL) -> Document:
    """A file of one document, of any shape."""
    nodes = []
    for each in _read(data, source, dialect):
        if isinstance(each, ManifestError):
            raise each
        nodes.append(each)
    if not nodes:
        raise ManifestError(source, 1, "the file is empty")
    if len(nodes) > 1:
        raise ManifestError(source, nodes[1].line, "this file may hold only one document")
    return Document(nodes[0].value, source, nodes[0].line, nodes[0].children)


def _objects(node: Field, source: str) -> Iterator[Document | ManifestError]:
    body = node.value
    if not isinstance(body, dict):
        found = "a list" if isinstance(body, list) else repr(str(body)[:40])
        expected = "an object with apiVersion, kind and metadata"
        yield ManifestError(source, node.line, f"expected {expected}, but found {found}")
    elif str(body.get("kind")).endswith("List") and isinstance(body.get("items"), list):
        for item in node.children["items"].children.values():
            yield from _objects(item, source)
    else:
        yield Document(body, source, node.line, node.children)


def _read(data: bytes, source: str, dialect: Dialect) -> list[Field | ManifestError]:
    if len(data) > MAX_BYTES:
        return [ManifestError(source, 1, f"the file is over the limit of {MAX_BYTES >> 20} MiB")]
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        return [ManifestError(source, line, "this is not UTF-8 text: save the file as UTF-8")]
    text = re.sub(r"(?m)^(%YAML .*|\ufeff)", "", re.sub(r"\r\n?", "\n", text))
    if text.lstrip().startswith("{"):  # JSON spells an emoji in a way that YAML forbids
        text = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), text)
    reader = _Reader(source, dialect)
    return [each for piece in _NEXT_DOCUMENT.split(text) for each in reader.read(piece)]


class _Reader:
    """Reads one file, a piece at a time, so that a syntax error ends with its document."""

    def __init__(self, source: str, dialect: Dialect) -> None:
        self._source = source
        self._dialect = dialect
        self._first_line = 1
        self._expansion = 0
        self._syntax_errors = 0
        self._anchors: dict[str, Field] = {}
        self._events: Iterator[Any] = iter(())

    def read(self, text: str) -> list[Field | ManifestError]:
        self._anchors, self._events = {}, yaml.parse(text, yaml.CSafeLoader)
        found: list[Field | ManifestError] = []
        try:
            for event in self._events:
                if isinstance(event, yaml.NodeEvent):
                    found.append(self._node(event, depth=0))
        except ManifestError as error:
            found.append(error)
        except yaml.YAMLError as error:
            if "<document start>" in str(error):  # what we have read is only part of a document
                del found[-1:]
            self._syntax_errors += 1
            search = self._syntax_errors <= _MOST_SEARCHES
            index, message = explain(error, text, self._first_line, search=search)
            found.append(ManifestError(self._source, self._first_line + index, message))
        self._first_line += text.count("\n")
        return [each for each in found if not isinstance(each, Field) or each.value is not None]

    def _node(self, event: Any, depth: int) -> Field:
        line = self._first_line + event.start_mark.line
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event.anchor or "", line, depth)
        self._check_depth(depth, line)
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, line)
            node = replace(node, value=self._meaning(self._dialect.value, node))
        elif event.tag not in _COLLECTION_TAGS:
            raise ManifestError(self._source, line, str(unsupported_tag(event.tag)))
        else:
            is_list = isinstance(event, yaml.SequenceStartEvent)
            children = self._items(depth + 1) if is_list else self._fields(depth + 1)
            values = {key: child.value for key, child in children.items()}
            size = sum(len(key) + child.size for key, child in children.items()) + 1
            height = max((child.height + 1 for child in children.values()), default=0)
            node = Field(list(values.values()) if is_list else values, line, children, size, height)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _items(self, depth: int) -> dict[str, Field]:
        items: dict[str, Field] = {}
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items[str(len(items))] = self._node(event, depth)
        return items

    def _fields(self, depth: int) -> dict[str, Field]:
        fields: dict[str, Field] = {}
        # The keys that this map spells out itself, as opposed to those that `<<` brings in.
        own_lines: dict[str, int] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            written = self._key(event, depth)
            assert written.scalar
            key, text = self._meaning(self._dialect.key, written), written.scalar.text
            node = replace(self._node(next(self._events), depth), line=written.line)
            if text == "<<" and not written.scalar.quoted:
                merged = self._merged(node)
                fields = fields | merged if self._dialect.merge_overrides else merged | fields
            elif key in own_lines:
                message = f'the key "{key}" is repeated: it is also on line {own_lines[key]}'
                advice = f' (YAML reads {text} as "{key}": put it in quotes)' * (text != key)
                if depth == 1 and key in ("apiVersion", "kind"):
                    advice = ". If another object begins here, put a line with --- before it"
                previous = next(reversed(fields.values()))
                is_empty = previous.value is None and not (previous.scalar and previous.scalar.text)
                if is_empty and previous.key != key:
                    cause = f'"{previous.key}" has nothing under it, so "{key}" is repeated'
                    advice = f"check the indentation here and on line {written.line}"
                    raise ManifestError(self._source, previous.line, f"{cause}: {advice}")
                raise ManifestError(self._source, written.line, message + advice)
            else:
                fields[key], own_lines[key] = replace(node, key=key, written_key=text), node.line
        return fields

    def _key(self, event: Any, depth: int) -> Field:
        line = self._first_line + event.start_mark.line
        if isinstance(event, yaml.ScalarEvent) and not event.anchor:
            return self._scalar(event, line)
        node = self._node(event, depth)
        if not node.scalar:
            message = "a key must be plain text; fill in any {{ template }} first"
            raise ManifestError(self._source, node.line, message)
        return node

    def _scalar(self, event: yaml.ScalarEvent, line: int) -> Field:
        if not event.style and not event.tag and (mistake := pasting_mistake(event.value)):
            raise ManifestError(self._source, line, mistake)
        scalar = Scalar(event.value, bool(event.style), event.tag)
        return Field(event.value, line, size=len(event.value) + 1, scalar=scalar)

    def _meaning(self, read: Callable[[Scalar], T], node: Field) -> T:
        assert node.scalar
        try:
            return read(node.scalar)
        except ValueError as error:
            raise ManifestError(self._source, node.line, str(error)) from None

    def _merged(self, node: Field) -> dict[str, Field]:
        maps = list(node.children.values()) if isinstance(node.value, list) else [node]
        if not all(isinstance(each.value, dict) for each in maps):
            raise ManifestError(self._source, node.line, "<< can merge only maps, as in <<: *name")
        return {key: child for each in reversed(maps) for key, child in each.children.items()}

    def _alias(self, name: str, line: int, depth: int) -> Field:
        if name not in self._anchors:
            message = f"*{name} has no finished &{name} before it in this document"
            raise ManifestError(self._source, line, message)
        node = self._anchors[name]
        self._check_depth(depth + node.height, line)
        self._expansion += node.size
        if self._expansion > MAX_EXPANSION:
            message = f"the file's aliases expand past the limit of {MAX_EXPANSION >> 20} MiB"
            raise ManifestError(self._source, line, message)
        return replace(node, line=line)

    def _check_depth(self, depth: int, line: int) -> None:
        if depth > MAX_DEPTH:
            raise ManifestError(self._source, line, TOO_DEEP)
