import pytest

from labs.headings import headings


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("tick actor to.spec.nodeName", "SECOND, WHO, NODE"),
        ("from.spec.replicas to.spec.replicas", "REPLICAS BEFORE, REPLICAS AFTER"),
        ("spec.containers.resources.limits.cpu containers.cpuWanted", "CPU LIMIT, CPU WANTED"),
        ("READY status.conditions.PodScheduled.status", "READY, POD SCHEDULED"),
        ("metadata.name endpoints.targetRef.name containers.log.text", "NAME, POD, LOG"),
        ("metadata.name metadata.ownerReferences.name", "NAME, OWNER"),
        ("spec.replicas status.replicas", "SPEC REPLICAS, STATUS REPLICAS"),
    ],
)
def test_a_heading_is_words_and_not_a_path(paths, expected):
    assert ", ".join(headings(paths.split())) == expected
