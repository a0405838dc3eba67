"""Run by client.test.ts, which starts the servers and names them in the environment."""

import os
import typing
import uuid

import pytest

from recall_client import Admission, History, Packet, Recall, Recalled, RecallError


def fits(value, shape):
    """Whether the server's JSON is what the type hints say."""
    options = typing.get_args(shape)

    if typing.is_typeddict(shape):
        hints = typing.get_type_hints(shape)
        keys = shape.__required_keys__ | (hints.keys() & value.keys())

        return all(fits(value[key], hints[key]) for key in keys)
    if typing.get_origin(shape) is list:
        return isinstance(value, list) and all(fits(item, options[0]) for item in value)
    if type(None) in options:
        return value is None or fits(value, options[0])

    return isinstance(value, (int, float) if shape is float else typing.get_origin(shape) or shape)


def error_of(call):
    with pytest.raises(RecallError) as raised:
        call()

    return raised.value


def test_a_correction_comes_first_and_history_keeps_the_rest():
    client = Recall(project="shop & 店")
    old = client.remember("The pool holds 20 – 连接池", tags=["db"])
    new = client.remember("The pool holds 80", supersedes=[old["node"]["id"]])
    found, packet = client.recall("pool", limit=5), client.compile("size the pool", words=200)

    assert old["node"]["title"] == "The pool holds 20 – 连接池"
    assert found["memories"][0]["content"] == "The pool holds 80"
    assert (found["memories"][0]["actor"], found["memories"][0]["project"]) == ("kim", "shop & 店")
    assert "The pool holds 80" in packet["text"]

    forgotten = client.forget(new["node"]["id"], reason="Measured on the wrong host")
    history = client.history(old["node"]["id"])

    assert [cell["status"] for cell in history["lineage"]] == ["superseded", "withdrawn"]
    assert fits(old, Admission) and fits(forgotten, Admission)
    assert fits(found, Recalled) and fits(packet, Packet) and fits(history, History)


def test_a_gate_is_true_only_while_it_passes():
    client = Recall()
    proposal = {"id": str(uuid.uuid4()), "content": {"title": "Checkout is safe"}}
    claim = client.admit(proposal)["node"]["id"]
    bundle = {"kind": "bundle", "title": "Release", "members": [{"nodeId": claim}]}
    edge = client.call("hyperedge.add", edge=bundle)
    client.call("program.add", edge=edge["id"], spec={"operation": "gate", "name": "deploy"})

    assert client.admit(proposal)["duplicateOf"] == claim
    assert client.gate("deploy")

    client.remember("Cards are charged twice", contradicts=[claim])
    gate = client.gate("deploy")

    assert not gate
    assert (gate.status, "Cards are charged twice" in gate.reasons[0]) == ("fail", True)


def test_a_refusal_is_raised_with_its_code():
    assert error_of(lambda: Recall().admit({"content": {}})).code == "invalid_input"
    assert error_of(lambda: Recall().gate("absent")).field == "program"
    assert error_of(lambda: Recall().call("purge", refs=["ffffff"])).code == "forbidden"
    assert error_of(lambda: Recall(token="rcl_0").recall("pool")).code == "unauthorized"

    with pytest.raises(ValueError, match="RECALL_TOKEN"):
        Recall(token="")


@pytest.mark.parametrize("url", os.environ["IMPOSTORS"].split())
def test_what_is_not_a_recall_server_opens_no_gate(url):
    error = error_of(lambda: Recall(url).gate("deploy"))

    assert (error.code, error.retryable) == ("server_unavailable", True)
