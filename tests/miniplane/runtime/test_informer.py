"""What an informer promises, one promise in each test. Read them from the top."""

import pytest
from structlog.testing import capture_logs

from miniplane import Informer
from miniplane.models import ConfigMap, Model, Resource
from miniplane.simulation.causes import UNKNOWN_VERSION, current_trigger
from tests.support.custom_resources import Collection, define, definition, definitions
from tests.support.harness import NOT_THE_ROOT_CA


@pytest.fixture
def notes(cluster):
    return Collection(cluster, "v1", "ConfigMap")


@pytest.fixture
def informer(client, inbox):
    """An informer of ConfigMaps. It puts each change in the inbox as (name, old text, new text)."""

    def changed(old, new):
        inbox.put_nowait(((old or new).name, old and old.data["text"], new and new.data["text"]))

    informer = Informer(client, ConfigMap, fields=NOT_THE_ROOT_CA)
    informer.subscribe(changed)
    return informer


async def test_it_lists_what_exists_and_then_watches_for_changes(
    notes, informer, inbox, background
):
    notes.create("a", data={"text": "first"})
    background(informer.run())
    assert await inbox.next() == ("a", None, "first")

    notes.patch("a", {"data": {"text": "second"}})
    assert await inbox.next() == ("a", "first", "second")

    notes.delete("a")
    assert await inbox.next() == ("a", "second", None)


async def test_its_cache_lags_behind_the_api_server(notes, informer, inbox, background):
    background(informer.run())
    await informer.progress.synced()

    notes.create("a", data={"text": "first"})
    assert informer.get("default/a") is None, "the write is done, but the watch is not read yet"

    await inbox.next()
    assert informer.get("default/a").data == {"text": "first"}


async def test_a_broken_watch_resumes_and_misses_nothing(notes, informer, inbox, background):
    watching = background(informer.run())
    await informer.progress.synced()
    watching.cancel()

    notes.create("a", data={"text": "first"})
    notes.patch("a", {"data": {"text": "second"}})

    background(informer.run())
    assert await inbox.next() == ("a", None, "first")
    assert await inbox.next() == ("a", "first", "second")


async def test_when_it_must_list_again_it_reports_only_the_difference(
    notes, informer, inbox, background
):
    for name in ("deleted", "edited", "replaced", "untouched"):
        notes.create(name, data={"text": "first"})
    watching = background(informer.run())
    for _ in range(4):
        await inbox.next()
    watching.cancel()

    notes.delete("deleted")
    notes.patch("edited", {"data": {"text": "second"}})
    notes.patch("edited", {"data": {"text": "third"}})
    notes.delete("replaced")
    notes.create("replaced", data={"text": "another"})

    # The API server answers 410 to a version that it does not have, such as this one.
    informer.progress.version = 10**9
    background(informer.run())
    assert await inbox.next() == ("deleted", "first", None)
    assert await inbox.next() == ("edited", "first", "third"), "it never learns of the second"
    # The same name with a new UID is another object.
    assert await inbox.next() == ("replaced", "first", None)
    assert await inbox.next() == ("replaced", None, "another")
    assert inbox.empty()


async def test_an_index_finds_objects_without_a_scan(notes, informer, inbox, background):
    for name, text in (("a", "red"), ("b", "blue"), ("c", "red")):
        notes.create(name, data={"text": text})
    background(informer.run())
    await informer.progress.synced()

    with_text = informer.index(lambda note: [note.data["text"]])
    assert [each.name for each in with_text("red")] == ["a", "c"]

    edited = notes.patch("a", {"data": {"text": "blue"}})
    await informer.progress.catch_up(int(edited["metadata"]["resourceVersion"]))
    assert [each.name for each in with_text("red")] == ["c"]


class WidgetSpec(Model):
    size: int


class Widget(Resource):
    api_version, kind, plural = "example.com/v1", "Widget", "widgets"
    spec: WidgetSpec


async def test_a_kind_that_is_not_served_is_an_empty_cache_until_it_is(
    cluster, client, inbox, background
):
    widgets = Informer(client, Widget)
    widgets.subscribe(lambda old, new: inbox.put_nowait(new and new.name))
    with capture_logs() as logs:
        background(widgets.run())
        await widgets.progress.synced()
        await widgets.progress.relist()
    assert list(widgets) == []
    assert [each["kind"] for each in logs] == ["widgets.example.com"], "it says so once"

    define(cluster, definition("Widget")).create("a", spec={"size": 1})
    assert await inbox.next() == "a"

    definitions(cluster).delete("widgets.example.com")
    assert await inbox.next() is None


async def test_an_object_that_does_not_fit_the_model_is_named_and_left_out(
    cluster, client, inbox, background
):
    stored = define(cluster, definition("Widget"))
    stored.create("odd", spec={"size": "large"})
    widgets = Informer(client, Widget)
    widgets.subscribe(lambda old, new: inbox.put_nowait(new and new.name))
    with capture_logs() as logs:
        background(widgets.run())
        await widgets.progress.synced()
    [complaint] = logs
    assert (complaint["log_level"], complaint["key"]) == ("error", "default/odd")
    assert complaint["problems"].startswith("spec.size: ")

    stored.create("sound", spec={"size": 1})
    stored.patch("odd", {"spec": {"size": 9}})
    assert [await inbox.next(), await inbox.next()] == ["sound", "odd"]


async def test_a_deletion_that_a_list_reveals_is_not_blamed_on_another_write(
    cluster, notes, client, inbox, background
):
    informer = Informer(client, ConfigMap, fields=NOT_THE_ROOT_CA)
    informer.subscribe(lambda old, new: inbox.put_nowait(current_trigger.get().version))
    notes.create("a")
    watching = background(informer.run())
    assert await inbox.next() == int(informer.get("default/a").metadata.resource_version)
    watching.cancel()

    notes.delete("a")
    Collection(cluster, "v1", "Secret").create("unrelated")
    informer.progress.ask_for_list()
    background(informer.run())
    assert await inbox.next() == UNKNOWN_VERSION
