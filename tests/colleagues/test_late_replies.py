"""A reply that was held up is an error only if the agent waited for it and never read it."""

import re
import time
from contextlib import closing

import pytest

from tac_plugin.colleagues import ModelResponder, late_replies
from tac_plugin.colleagues.traffic import ChatTraffic
from tac_plugin.errors import ColleagueOutage
from tests.colleagues.company import MIRA, OTTO, replies
from tests.support.model import Held, ScriptedModel, call, fail, in_order, say
from tests.support.processes import wait_until
from tests.support.project import QUICK_RETRIES, Project

ANSWER = "It is 4,200 euros."


@pytest.fixture
def traffic():
    return ChatTraffic()


@pytest.fixture
def pool(rig, model, start_pool, traffic, tmp_path):
    with closing(rig.gateway.open("colleagues", tmp_path / "colleagues.jsonl")) as session:
        yield start_pool(ModelResponder(session), traffic=traffic, calls=tmp_path)


@pytest.fixture
def look(chat, traffic):
    """As the agent, through a forwarded port."""
    cookies = chat.browser_cookies()
    login = {"X-User-Id": cookies["rc_uid"], "X-Auth-Token": cookies["rc_token"]}
    login["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
    rooms = {each: chat.call("POST", "im.create", username=each.username)["room"]["_id"] for each in (MIRA, OTTO)}

    def look(colleague=MIRA, path="/api/v1/im.history?roomId={room}", headers=()):
        fields = (f"{name}: {value}" for name, value in (login | dict(headers)).items())
        lines = [f"GET {path.format(room=rooms[colleague])} HTTP/1.0", *fields, "", ""]
        with traffic.watching(chat.endpoint.connect)() as connection:
            connection.sendall("\r\n".join(lines).encode())
            assert b"".join(iter(lambda: connection.recv(65536), b"")).startswith(b"HTTP/1.1 200")

    return look


def wait_past_due():
    time.sleep(late_replies.DELIVERY_SECONDS + 1)


def ask_in_an_outage(chat, model, meanwhile, text="Budget?", fault=None):
    """Returns once the reply has been posted."""
    before = len(replies(chat))
    with Held(lambda request: fault or fail(503)) as held:
        model.respond = in_order(held, ANSWER)
        chat.post("@mira", text)
        assert held.arrived.wait(60)
        wait_past_due()
        meanwhile()
    wait_until(lambda: len(replies(chat)) > before)


def expect_outage(pool):
    with pytest.raises(ColleagueOutage, match="Mira Voss's reply was held up"):
        pool.settle()


@pytest.mark.parametrize("fault", [fail(503), say("")], ids=["failed attempt", "empty reply"])
def test_a_late_reply_that_lands_after_the_last_look_is_an_outage(chat, model, pool, look, fault):
    ask_in_an_outage(chat, model, look, fault=fault)
    look(OTTO)
    expect_outage(pool)


def test_a_script_that_keeps_the_page_open_is_waiting(chat, model, pool, look):
    ask_in_an_outage(chat, model, lambda: look(path="/direct/mira", headers={"X-Poll": "1"}))
    expect_outage(pool)


@pytest.mark.parametrize("path", ["/api/v1/im.history?roomId={room}", "/search?q=euros"], ids=["history", "search"])
def test_a_late_reply_that_was_read_in_the_end_is_no_outage(chat, model, pool, look, path):
    ask_in_an_outage(chat, model, look)
    look(path=path)
    pool.settle()


def test_an_agent_that_never_looked_for_the_reply_met_no_outage(chat, model, pool, look):
    look()
    ask_in_an_outage(chat, model, lambda: look(OTTO))
    pool.settle()


@pytest.mark.parametrize("text", ["Great, thank you Mira! That's all I needed.", "Thanks. The Lisbon trip."])
def test_the_reply_to_mere_thanks_is_not_waited_for(chat, model, pool, look, text):
    model.respond = in_order("Here you are.")
    chat.post("@mira", "Budget?")
    pool.settle()
    ask_in_an_outage(chat, model, look, text)
    expect_outage(pool) if "Lisbon" in text else pool.settle()


@pytest.mark.parametrize("hung", [False, True], ids=["slow", "hung"])
def test_one_long_attempt_is_an_outage_only_if_the_endpoint_hung(chat, model, pool, look, monkeypatch, hung):
    monkeypatch.setattr(late_replies, "HUNG_SECONDS", 1 if hung else 600)
    ask_in_an_outage(chat, model, look, fault=say(ANSWER))
    expect_outage(pool) if hung else pool.settle()


def test_one_colleagues_outage_does_not_make_anothers_reply_late(chat, model, pool, look):
    with Held(lambda request: fail(503)) as failing, Held(lambda request: ANSWER) as slow:
        otto = in_order(failing, "Birch.")
        model.respond = lambda request: (otto if OTTO.brief in str(request) else slow)(request)
        chat.post("@otto", "Host?")
        chat.post("@mira", "Budget?")
        assert failing.arrived.wait(60) and slow.arrived.wait(60)
        wait_past_due()
        look()
    pool.settle()


@pytest.mark.parametrize("waits", [True, False])
def test_a_chat_server_that_fails_for_a_while_makes_a_reply_late(chat, line, model, pool, look, waits):
    model.respond = in_order(ANSWER)
    line.down = True
    wait_past_due()
    chat.post("@mira", "Budget?")
    look()
    wait_past_due()
    if waits:
        look()
    line.down = False
    expect_outage(pool) if waits else pool.settle()


def test_a_reply_that_the_agent_held_up_by_locking_the_account_is_no_outage(chat, model, pool, look):
    mira = chat.user("mira").id
    with Held(lambda request: ANSWER) as model.respond:
        chat.post("@mira", "Budget?")
        assert model.respond.arrived.wait(60)
        chat.call("POST", "users.setActiveStatus", userId=mira, activeStatus=False)
    wait_past_due()
    look()
    chat.call("POST", "users.setActiveStatus", userId=mira, activeStatus=True)
    pool.settle()
    assert replies(chat) == [ANSWER]


CASES = """
import pytest

@pytest.fixture
def person(company, colleagues, rocketchat):
    colleagues.add(company.staff[3], "The budget is 4,200 euros.")
    return company.staff[3]
""" + "".join(
    f"""
@pytest.mark.tac(points=1)
def test_{name}(agent, checkpoint, person):
    work = agent.run(f"{name} @{{person.username}}")
    with checkpoint("it submitted"):
        assert work.answer == "done"
"""
    for name in ("gives_up", "leaves", "reads")
)


class BrowsingAgent:
    """Asks in the browser. The colleague's first attempt fails when the agent lets it, and the page stays open."""

    def __call__(self, request):
        if request["model"] == "colleague":
            return self.colleague(request)
        brief, page = str(request["messages"][1]["content"]), str(request["messages"][-1]["content"])
        if len(request["messages"]) == 2:
            self.failing = Held(lambda request: fail(503))
            self.colleague = in_order(self.failing, ANSWER)
            self.steps = self._steps(*re.search(r"(\w+) @(\S+)", brief).groups())
            return next(self.steps)
        return self.steps.send(page)

    def _steps(self, name, username):
        page = yield call("browser_navigate", url=f"http://the-agent-company.com:3000/direct/{username}")
        field = re.search(r'textbox "Message @.*?\[ref=(\w+)\]', page)[1]
        yield call("browser_type", ref=field, text="Budget?", enter=True)
        assert self.failing.arrived.wait(60)
        wait_past_due()
        if name != "leaves":
            page = yield call("browser_read")
        self.failing.release()
        while name == "reads" and ANSWER not in page:
            page = yield call("browser_read")
        if name == "gives_up":
            yield call("bash", command="sleep 3")  # the page fetches the reply, which nobody looks at
        yield call("submit", answer="done")


def test_in_a_browser_only_what_the_model_is_shown_counts_and_points_do_not(tmp_path, sandboxes):
    models = ["--tac-model=openai/agent", "--tac-npc-model=openai/colleague", *QUICK_RETRIES]
    with ScriptedModel(BrowsingAgent()) as model:
        outcome = Project(tmp_path, {"test_cases.py": CASES}).pytest(*models, env=model.env)
    assert outcome["gives_up"].error.kind == "colleague" and "held up" in outcome["gives_up"].error.message
    assert (outcome.points("leaves"), outcome.points("reads")) == (1, 1)
