"""`kubectl auth can-i` and `whoami`, answered from the table that access.py enforces."""

from aiohttp import web

from apiserver.access import Actor, identify, may
from apiserver.compat.digging import dig, dig_map
from apiserver.compat.discovery import READ_VERBS, served
from apiserver.wire import read_body, reply
from miniplane.protocol import Json

_AUTHORIZATION = "authorization.k8s.io/v1"
_AUTHENTICATION = "authentication.k8s.io/v1"


def add_routes(app: web.Application) -> None:
    app.router.add_post(f"/apis/{_AUTHORIZATION}/selfsubjectaccessreviews", _can_i)
    app.router.add_post(f"/apis/{_AUTHORIZATION}/selfsubjectrulesreviews", _list_rules)
    app.router.add_post(f"/apis/{_AUTHENTICATION}/selfsubjectreviews", _who_am_i)


async def _can_i(request: web.Request) -> web.Response:
    spec = dig_map(await read_body(request), "spec")
    asked = dig_map(spec, "resourceAttributes") or dig_map(spec, "nonResourceAttributes")
    status = _verdict(identify(request), asked)
    return _review(_AUTHORIZATION, "SelfSubjectAccessReview", spec=spec, status=status)


def _verdict(actor: Actor, asked: Json) -> Json:
    verb, group = dig(asked, "verb", ""), dig(asked, "group", "")
    resource = f"{dig(asked, 'resource', '')}/{dig(asked, 'subresource', '')}".rstrip("/")
    if verb in READ_VERBS:
        return {"allowed": may(actor, verb, resource)}
    verdicts = [
        may(actor, each, entry["name"])
        for its_group, entry in served()
        if resource == "*" or (resource == entry["name"] and group in ("*", its_group))
        for each in entry["verbs"]
        if verb in ("*", each)
    ]
    if not verdicts:
        return {"allowed": False, "reason": "nobody can: miniplane does not simulate that"}
    return {"allowed": all(verdicts)}


async def _list_rules(request: web.Request) -> web.Response:
    actor = identify(request)
    rules = [
        {"verbs": verbs, "apiGroups": [group], "resources": [entry["name"]]}
        for group, entry in served()
        if (verbs := [verb for verb in entry["verbs"] if may(actor, verb, entry["name"])])
    ]
    status = {"resourceRules": rules, "nonResourceRules": [], "incomplete": False}
    return _review(_AUTHORIZATION, "SelfSubjectRulesReview", spec={}, status=status)


async def _who_am_i(request: web.Request) -> web.Response:
    actor = identify(request)
    status = {"userInfo": {"username": actor.role or "user"}}
    return _review(_AUTHENTICATION, "SelfSubjectReview", status=status)


def _review(api_version: str, kind: str, **parts: Json) -> web.Response:
    return reply({"kind": kind, "apiVersion": api_version, "metadata": {}, **parts}, 201)
