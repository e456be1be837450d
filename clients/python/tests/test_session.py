import asyncio
import inspect
import threading
import time
from pathlib import Path

import pytest
from nod_server import PATIENCE, Nod, eventually

from nod_gate import Call, Refused, Session


def test_a_function_runs_once_allowed_and_a_refusal_is_its_result(nod: Nod) -> None:
    nod.start()
    ran = []

    @Session().tool()
    def refund(order: Path, amount: int = 5) -> int:
        """Refund an order."""
        ran.append(order)
        return amount

    assert list(inspect.signature(refund).parameters) == ["order", "amount"]
    first = nod.meanwhile(lambda: refund(Path("A-1")))
    nod.allow("app.refund", "A-1", "5")
    assert first.result(PATIENCE) == 5
    second = nod.meanwhile(lambda: refund(Path("A-2")))
    nod.deny("A-2")
    assert "ask Kim" in str(second.result(PATIENCE))
    assert ran == [Path("A-1")]


def test_the_owners_request_counts_after_many_events(nod: Nod) -> None:
    nod.start()
    session = Session("a/../b c")
    for n in range(70):
        session.returned(Call("look"), {"n": n, "odd": "\ud800"})
    session.returned(Call("look", {"a": "x" * 5_000_000}), "\x01" * 5_000_000)
    session.said("owner", "Delete old-notes.txt")
    session.check(Call("delete_file", '{"path": "old-notes.txt"}'))
    assert not nod.cards()


def test_a_tool_of_ones_own_is_not_nods_tool_of_that_name(nod: Nod) -> None:
    nod.start("{tool: read, action: allow}", "{tool: app.read, action: deny}")
    session = Session(workspace=str(nod.home / "work"))
    session.check(Call("read", {"path": "notes.txt"}, fixed=True))
    with pytest.raises(Refused) as refused:
        session.check(Call("read", {"path": "notes.txt"}))
    assert refused.value.reason == "rule"


def test_a_command_does_not_get_past_a_rule_through_a_link(nod: Nod) -> None:
    nod.start('{tool: read, args: {path: "private/**"}, action: deny}')
    work = nod.home / "work"
    for folder in ("private", "docs", "src"):
        (work / folder).mkdir(parents=True)
        (work / folder / "a.txt").touch()
    (work / "docs/my notes.txt").symlink_to("../private/a.txt")
    for name in ("R&D.txt", "[id].txt", "b.txt"):
        (work / "docs" / name).symlink_to("../private/a.txt")
    (work / "shortcut").symlink_to("private")
    session = Session(workspace=str(work))
    session.check(Call("shell", {"command": "cd src && cd .. && cd docs && cd .. && cat docs/a.txt"}, fixed=True))
    appends = "x=; " + "; ".join(f'x="$x --option{n}"' for n in range(20))
    session.check(Call("shell", {"command": f"{appends}; cat docs/a.txt"}, fixed=True))
    for command in (
        "cat shortcut/a.txt",
        "cd docs && cat 'my notes.txt'",
        "cat 'docs/R&D.txt'",
        "cat 'docs/[id].txt'",
        'cat "docs"/b.txt',
        "cat docs/{a,b}.txt",
        "(cd src && ls); cd docs && cat b.txt",
        "d=docs; cat $d/b.txt",
        'd="docs"; cat $d/b.txt # it\'s here',
        'd=docs; echo "$(cat $d/b.txt)"',
        "bash -c 'for d in docs src; do cat $d/b.txt; done'",
        "d=docs; (d=$d/x); cat $d/b.txt",
        'for name in a b; do cat "docs/${name}.txt"; done',
        "d=doc; e=${d}s; cd $e && cat b.txt",
    ):
        with pytest.raises(Refused) as refused:
            session.check(Call("shell", {"command": command}, fixed=True))
        assert refused.value.reason == "rule"


def test_a_card_outlives_a_restart_on_another_port(nod: Nod) -> None:
    nod.start()
    waiting = nod.meanwhile(lambda: Session().check(Call("deploy")))
    nod.card("app.deploy")
    nod.kill()
    nod.start()
    nod.allow("app.deploy")
    waiting.result(PATIENCE)
    assert len(nod.cards()) == 1


@pytest.mark.anyio
async def test_a_cancelled_task_withdraws_its_card_and_never_runs(nod: Nod) -> None:
    nod.start()
    ran = []

    @Session().tool()
    async def deploy(to: str) -> None:
        ran.append(to)

    cancelled = asyncio.create_task(deploy("prod"))
    card = await asyncio.to_thread(nod.card, "prod")
    cancelled.cancel()
    await asyncio.to_thread(eventually, lambda: nod.has_ended(card))
    assert "Cancelled" in nod.screen()
    await asyncio.gather(deploy("staging"), asyncio.to_thread(nod.allow, "staging"))
    assert ran == ["staging"]


def test_ask_returns_the_owners_pick(nod: Nod) -> None:
    nod.start()
    session = Session()
    picked = nod.meanwhile(lambda: session.ask("Which one?", ["Delete draft-1", "Delete draft-2"]))
    nod.allow("Which one?")
    assert picked.result(PATIENCE) == "Delete draft-1"


def test_arguments_that_change_while_the_card_waits_do_not_run(nod: Nod) -> None:
    nod.start()
    to = ["ana"]
    waiting = nod.meanwhile(lambda: Session().check(Call("notify", {"to": to})))
    nod.card("ana")
    to.append("eve")
    nod.allow("ana")
    with pytest.raises(Refused, match="changed"):
        waiting.result(PATIENCE)


def test_a_teams_audit_log_says_that_a_call_failed(nod: Nod) -> None:
    nod.start("{tool: app.divide, action: allow}", more="groups: {ops: {members: ['telegram:1']}}")
    session = Session()

    @session.tool()
    def divide(by: int) -> float:
        return 1 / by

    with pytest.raises(ZeroDivisionError):
        divide(0)
    eventually(lambda: "failed" in nod.audit(session.id))


def test_any_failure_refuses(nod: Nod) -> None:
    with pytest.raises(Refused, match="nod serve"):
        Session().check(Call("look"))
    nod.start("{tool: app.look, action: allow}")
    for session, call, cause in [
        (Session(token="wrong"), Call("look"), "not known"),
        (Session(url="http://127.0.0.1:1"), Call("look"), "NOD_API_TOKEN"),
        (Session(owner="nobody"), Call("look"), "owner"),
        (Session(), Call("look", {"n": float("nan")}), "JSON"),
        (Session(), Call("look", {"text": "\ud800"}), "could not be asked"),
        (Session(), Call("look", {"text": "x" * 5_000_000}), "4 MiB"),
    ]:
        with pytest.raises(Refused, match=cause):
            session.check(call)


def test_only_a_methods_own_object_is_left_off_the_card(nod: Nod) -> None:
    nod.start("{tool: app.book, args: {cls: first}, action: deny}", "{tool: 'app.*', action: allow}")
    session = Session()

    @session.tool()
    def book(cls: str) -> str:
        return "booked"

    class Desk:
        def __str__(self) -> str:
            raise AssertionError("it was shown")

        @session.tool()
        def book(self, cls: str) -> str:
            return "booked"

    assert book("second") == Desk().book("second") == "booked"
    assert "Not run" in book("first")
    assert "Not run" in Desk().book("first")


def test_an_approval_that_follows_a_cancellation_runs_nothing(nod: Nod) -> None:
    nod.start()
    cancel = threading.Event()
    waiting = nod.meanwhile(lambda: Session().check(Call("deploy"), cancel=cancel))
    card = nod.card("app.deploy")
    time.sleep(0.2)  # Until a poll is under way.
    cancel.set()
    nod.answer(card, f"{card}a")
    with pytest.raises(Refused, match="cancelled"):
        waiting.result(PATIENCE)
