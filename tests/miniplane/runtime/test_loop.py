"""What a control loop promises, one promise in each test. Read them from the top."""

import asyncio

import pytest

from miniplane import Clock, Component
from miniplane.api.errors import SetupError
from miniplane.models import ConfigMap, ObjectMeta
from miniplane.runtime.runner import serve
from miniplane.simulation.causes import current_work
from tests.support.harness import NOT_THE_ROOT_CA, PATIENCE


@pytest.fixture
def component(client):
    """A component with a clock that the test moves. It is paused until its gate is opened."""
    return Component("lesson", client, Clock(now=0))


@pytest.fixture
def start(component, background):
    async def start(*, paused=False):
        if not paused:
            component.gate.open()
        background(component.run())
        await component.started.wait()

    return start


def note(name, text=""):
    return ConfigMap(metadata=ObjectMeta(name=name), data={"text": text})


async def test_many_changes_become_one_key_and_the_reconciler_sees_the_last(
    component, client, start, inbox
):
    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)

    async def reconcile(key):
        inbox.put_nowait((key, notes.get(key).data["text"]))

    component.loop("reader", reconcile).watch(notes)
    await start(paused=True)
    created = await client.create(note("a", "first"))
    await client.patch(created, {"data": {"text": "second"}})
    last = await client.patch(created, {"data": {"text": "third"}})
    await notes.progress.catch_up(int(last.metadata.resource_version))
    assert component.gate.waiting_keys() == ["reader: default/a"]

    await component.gate.take_turn()
    assert await inbox.next() == ("default/a", "third")
    assert inbox.empty()


async def test_a_key_added_while_it_is_worked_runs_once_more_and_never_twice_at_once(
    component, start, inbox
):
    may_finish = asyncio.Event()

    async def reconcile(key):
        inbox.put_nowait(f"{key} begins")
        await may_finish.wait()
        inbox.put_nowait(f"{key} ends")

    loop = component.loop("slow", reconcile, workers=2)
    await start()
    loop.add("a")
    assert await inbox.next() == "a begins"

    loop.add("a")
    loop.add("a")
    loop.add("b")
    assert await inbox.next() == "b begins", "the second worker may not take `a`"

    may_finish.set()
    rest = [await inbox.next() for _ in range(4)]
    assert [each for each in rest if each.startswith("a")] == ["a ends", "a begins", "a ends"]
    await component.gate.close()
    assert inbox.empty() and not component.gate.waiting_keys()


async def test_a_key_that_fails_is_tried_again(component, start, inbox):
    outcomes = ["fails", "fails", "succeeds"]

    async def reconcile(key):
        inbox.put_nowait(outcome := outcomes.pop(0))
        if outcome == "fails":
            raise RuntimeError("not yet")

    loop = component.loop("unlucky", reconcile)
    await start()
    loop.add("a")
    assert [await inbox.next() for _ in range(3)] == ["fails", "fails", "succeeds"]


async def test_a_key_does_not_run_again_until_the_cache_shows_what_it_wrote(
    component, client, start, inbox, monkeypatch
):
    watch_json = client.watch_json

    async def slow_watch(*arguments, **options):
        async for event in watch_json(*arguments, **options):
            await client.list(ConfigMap)  # Each event is now slower than the reply to its write.
            yield event

    monkeypatch.setattr(client, "watch_json", slow_watch)
    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)

    async def reconcile(key):
        count = len(list(notes))
        inbox.put_nowait(count)
        if count < 3:
            await client.create(ConfigMap(metadata=ObjectMeta(generate_name="note-")))
            loop.add(key)

    loop = component.loop("keep-three", reconcile)
    await start()
    loop.add("notes")
    assert [await inbox.next() for _ in range(4)] == [0, 1, 2, 3], "no count is seen twice"


async def test_a_reconciler_waits_by_asking_for_its_key_again(component, start, inbox):
    async def reconcile(key):
        inbox.put_nowait(component.clock.now())

    loop = component.loop("patient", reconcile)
    await start(paused=True)
    loop.wake_at("a", 5)
    for second in range(1, 8):
        component.clock.advance(second)
        await component.gate.take_turn()
    assert await inbox.next() == 5
    assert inbox.empty()


async def test_when_changed_lets_only_some_changes_queue_a_key(component, client, start):
    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)
    loop = component.loop("choosy", lambda key: asyncio.sleep(0))
    loop.watch(notes, when_changed=lambda each: each.data)
    a, b = await client.create(note("a")), await client.create(note("b"))
    await start(paused=True)
    await component.gate.take_turn()

    await client.patch(a, {"metadata": {"labels": {"colour": "red"}}})
    last = await client.patch(b, {"data": {"text": "new"}})
    await notes.progress.catch_up(int(last.metadata.resource_version))
    assert component.gate.waiting_keys() == ["choosy: default/b"]


async def test_in_a_turn_earlier_loops_go_first_and_keys_are_sorted(component, start):
    worked = []

    async def reconcile(key):
        worked.append(key)
        if key == "second-a":
            first.add("first-again")

    first = component.loop("first", reconcile, workers=4)
    second = component.loop("second", reconcile, workers=4)
    await start(paused=True)
    for loop, key in ((second, "second-b"), (second, "second-a"), (first, "first-z")):
        loop.add(key)
    await component.gate.take_turn()
    assert worked == ["first-z", "second-a", "first-again", "second-b"]


async def test_a_turn_ends_even_if_a_key_always_queues_itself(component, start):
    seconds = []

    async def reconcile(key):
        seconds.append(component.clock.now())
        loop.add(key)

    loop = component.loop("restless", reconcile)
    await start(paused=True)
    loop.add("a")
    await component.gate.take_turn()
    component.clock.advance(1)
    await component.gate.take_turn()
    assert seconds == [0] * 100 + [1] * 100


async def test_a_turn_ends_even_if_each_key_queues_a_new_one(component, start):
    async def reconcile(key):
        loop.add(str(int(key) + 1))

    loop = component.loop("counter", reconcile)
    await start(paused=True)
    loop.add("0")
    await component.gate.take_turn()
    (fault,) = component.gate.faults.summary()
    assert (fault.type, fault.loop, fault.key) == ("Stuck", "counter", "1000")


async def test_a_turn_with_much_to_do_is_no_runaway(component, start):
    worked = []

    async def add_up(key):
        pass

    async def reconcile(key):
        worked.append(key)
        total.add("all")

    total, loop = component.loop("total", add_up), component.loop("each", reconcile)
    await start(paused=True)
    for number in range(3000):
        loop.add(str(number))
    await component.gate.take_turn()
    assert (len(worked), component.gate.faults.summary()) == (3000, [])


async def awaits_a_cancelled_task(key):
    helper = asyncio.create_task(asyncio.Event().wait())
    helper.cancel()
    await helper


@pytest.mark.parametrize(
    ("reconcile", "message", "line"),
    [
        (awaits_a_cancelled_task, "something that was cancelled", "await helper"),
        (lambda key: None, "`async def`", ""),
    ],
)
async def test_a_slip_in_a_reconciler_is_named_and_the_turn_ends(
    component, start, reconcile, message, line
):
    loop = component.loop("slips", reconcile)
    await start(paused=True)
    loop.add("a")
    loop.add("b")
    await asyncio.wait_for(component.gate.take_turn(), PATIENCE)
    [fault] = component.gate.faults.summary()
    assert message in fault.message and fault.line.endswith(line) and fault.other_keys == 1


async def test_text_from_a_keys_function_is_one_key(component, client, start):
    await client.create(note("a"))
    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)
    component.loop("reader", asyncio.sleep).watch(notes, lambda note: note.key)
    await start(paused=True)
    assert component.gate.waiting_keys() == ["reader: default/a"]


async def test_an_async_setup_is_refused(cluster):
    async def setup(component):
        pass

    with pytest.raises(SetupError, match="not `async def`"):
        await asyncio.wait_for(serve("lesson", setup, cluster.connection), PATIENCE)


async def test_a_callback_that_raises_is_named_and_harms_nothing_else(
    component, client, start, inbox
):
    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)

    def owner(note):
        return note.data["owner"]

    component.loop("owners", inbox.put).watch(notes, owner)
    component.loop("notes", inbox.put).watch(notes)
    owned_by = notes.index(owner)
    await start()
    created = await client.create(note("a"))
    assert await inbox.next() == "default/a"
    [fault] = component.gate.faults.summary()
    assert (fault.key, fault.message) == ("ConfigMap default/a", "raised KeyError: 'owner'")
    assert fault.line.endswith('return note.data["owner"]')

    await client.patch(created, {"data": {"owner": "ada"}})
    assert {await inbox.next(), await inbox.next()} == {"ada", "default/a"}
    assert [each.name for each in owned_by("ada")] == ["a"]


async def test_after_a_start_the_cause_is_the_keys_own_object(component, client, start, inbox):
    own = await client.create(note("own"))
    await client.create(note("newer"))

    async def reconcile(key):
        inbox.put_nowait(current_work.get().trigger.version)

    notes = component.informer(ConfigMap, fields=NOT_THE_ROOT_CA)
    component.loop("reader", reconcile).watch(notes, lambda _: own.key)
    await start()
    assert await inbox.next() == int(own.metadata.resource_version)
