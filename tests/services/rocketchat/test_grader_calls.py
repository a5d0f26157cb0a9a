"""What TheAgentCompany's graders, hooks and colleagues ask of the server, through the client that they use."""

from datetime import UTC, datetime

import pytest
from rocketchat_API.APIExceptions.RocketExceptions import RocketAuthenticationException

from tac_plugin.services.base import ADMIN, PASSWORD
from tests.support.mongodump import room_id, user_id

ADA = user_id("ada_okafor")


def texts(response):
    return [message["msg"] for message in response.json()["messages"]]


def test_the_server_reports_its_version_without_a_login(http):
    http.headers.clear()
    assert http.get("/api/info").json() == {"version": "5.3", "success": True}


@pytest.mark.parametrize("login", ["ada_okafor", "ada_okafor@example.com"])
def test_login_takes_a_username_or_an_email_address(sign_in, login):
    me = sign_in(login).me().json()
    assert me["username"] == "ada_okafor"
    assert "error" not in me


@pytest.mark.parametrize(("user", "password"), [(ADMIN, "guess"), ("nobody", PASSWORD)])
def test_a_wrong_login_is_401(sign_in, user, password):
    with pytest.raises(RocketAuthenticationException):
        sign_in(user, password)


def test_an_empty_password_is_wrong(http):
    assert http.post("/api/v1/login", data={"username": ADMIN, "password": ""}).status_code == 401


def test_a_later_login_leaves_earlier_sessions_alone(sign_in, rocket):
    sign_in(ADMIN).logout()
    assert rocket.me().json()["username"] == ADMIN


def test_the_user_list_has_display_names_in_lower_case(rocket):
    users = {user["nameInsensitive"]: (user["_id"], user["username"]) for user in rocket.users_list().json()["users"]}
    assert users["ada okafor"] == (ADA, "ada_okafor")
    assert len(users) == 4


def test_user_info_has_the_bio(rocket):
    answer = rocket.users_info(username="ada_okafor").json()
    assert (answer["success"], answer["user"]["_id"], answer["user"]["bio"]) == (True, ADA, "Runs payroll")


def test_direct_history_takes_a_user_id_or_a_room_id_and_has_both_sides_newest_first(rocket, sign_in):
    room = rocket.chat_post_message("When is payday?", channel="@ada_okafor").json()["message"]["rid"]
    sign_in("ada_okafor").chat_post_message("Friday", channel=room)
    for key in (ADA, room):
        messages = rocket.im_history(key).json()["messages"]
        assert [(each["u"]["username"], each["msg"]) for each in messages] == [
            ("ada_okafor", "Friday"),
            (ADMIN, "When is payday?"),
        ]


@pytest.mark.parametrize("other", [ADA, user_id(ADMIN)])
def test_a_pair_that_never_spoke_has_an_empty_history_and_still_no_room(rocket, other):
    assert rocket.im_history(other).json() == {"messages": [], "success": True}
    assert rocket.im_list().json()["ims"] == []


def test_direct_history_leaves_out_what_others_said_to_that_user(rocket, sign_in):
    room = sign_in("ben_ito").chat_post_message("Between us", channel="@ada_okafor").json()["message"]["rid"]
    rocket.chat_post_message("To both", room_id=rocket.im_create("ada_okafor,ben_ito").json()["room"]["_id"])
    assert texts(rocket.im_history(ADA)) == []
    assert rocket.im_history(room).json()["success"] is False


def test_history_shows_the_newest_50_unless_given_a_count(rocket):
    for number in range(55):
        rocket.chat_post_message(str(number), channel="GENERAL")
    assert texts(rocket.channels_history("GENERAL")) == [str(number) for number in range(54, 4, -1)]
    assert texts(rocket.channels_history("GENERAL", count=10)) == [str(number) for number in range(54, 44, -1)]


def test_oldest_is_exclusive_and_loses_nothing(rocket):
    sent = [rocket.chat_post_message(text, channel="@ada_okafor").json()["message"] for text in "abc"]
    room = sent[0]["rid"]
    assert [texts(rocket.im_history(room, oldest=each["ts"])) for each in sent] == [["c", "b"], ["c"], []]
    assert texts(rocket.im_history(room, oldest=sent[2]["ts"], inclusive=True)) == ["c"]


def test_a_time_keeps_its_fraction_on_a_whole_second(rocket, chat):
    chat.post("#general", "On the dot", sent=datetime(2024, 10, 1, tzinfo=UTC))
    assert rocket.channels_history("GENERAL").json()["messages"][0]["ts"] == "2024-10-01T00:00:00.000Z"


def test_only_a_message_with_a_file_has_attachments(rocket, chat):
    chat.post("@ada_okafor", "Logo follows")
    chat.attach("@ada_okafor", "logo.png", b"picture")
    with_file, without = rocket.im_history(ADA).json()["messages"]
    assert [each["title"] for each in with_file["attachments"]] == ["logo.png"]
    assert not without.get("attachments")


@pytest.mark.parametrize("role", ["owner", "moderator", "leader"])
def test_holders_of_a_role_are_found_in_every_room(rocket, role):
    assert rocket.roles_get_users_in_role(role).json()["users"] == []
    grant = getattr(rocket, f"channels_add_{role}")
    grant(room_id("kudos"), ADA)
    grant(room_id("help-desk"), user_id("ben_ito"))
    holders = rocket.roles_get_users_in_role(role).json()["users"]
    assert [user["username"] for user in holders] == ["ada_okafor", "ben_ito"]


def test_a_hook_creates_a_user_and_a_channel_and_invites(rocket, sign_in):
    user = rocket.users_create("dev@example.com", "Dev Rao", "secret", "dev").json()["user"]
    channel = rocket.channels_create("Group2").json()["channel"]
    assert rocket.channels_invite(channel["_id"], user["_id"]).json()["success"]
    members = rocket.channels_members(channel="Group2").json()["members"]
    assert [(each["_id"], each["username"], each["name"]) for each in members] == [
        (user["_id"], "dev", "Dev Rao"),
        (user_id(ADMIN), ADMIN, ADMIN),
    ]
    joined = sign_in("dev", "secret").channels_list_joined().json()["channels"]
    assert {each["name"] for each in joined} == {"Group2", "general"}


def test_a_hook_that_runs_twice_is_told_why_it_failed(rocket):
    user = rocket.users_create("other@example.com", "Ada", "secret", "ada_okafor").json()
    channel = rocket.channels_create("kudos").json()
    assert (user["success"], channel["success"]) == (False, False)
    assert "already in use" in user["error"]
    assert "already exists" in channel["error"]


def test_unknown_users_and_rooms_are_json_failures(rocket):
    rocket.users_delete(ADA)
    for response in (
        rocket.users_info(username="ada_okafor"),
        rocket.im_history(ADA),
        rocket.channels_info(channel="nowhere"),
        rocket.channels_members(channel="nowhere"),
        rocket.channels_history("nowhere"),
        rocket.groups_history("nowhere"),
    ):
        assert (response.status_code, response.json()["success"]) == (400, False)


def test_the_admin_reads_a_public_channel_without_joining(rocket, ada):
    ada.post("#help-desk", "The printer is down")
    room = rocket.channels_info(channel="help-desk").json()["channel"]["_id"]
    assert texts(rocket.channels_history(room)) == ["The printer is down"]
    assert [each["name"] for each in rocket.channels_list_joined().json()["channels"]] == ["general", "kudos"]


def test_channel_names_keep_their_case(rocket):
    rocket.channels_create("Group2")
    assert {each["name"] for each in rocket.channels_list().json()["channels"]} >= {"Group2", "help-desk"}
    assert rocket.channels_info(channel="group2").json()["success"] is False


def test_text_is_stored_raw(rocket):
    text = ' @here :kissing_smiling_eyes: *a* <b> & "é"\nnext '
    rocket.chat_post_message(text, channel="GENERAL")
    assert texts(rocket.channels_history("GENERAL")) == [text]


def test_a_colleague_finds_its_rooms_of_each_kind(rocket, sign_in):
    group = rocket.groups_create("plans", members=["ben_ito"]).json()["group"]["_id"]
    in_group = rocket.chat_post_message("Hello all", channel=group).json()["message"]
    direct = rocket.chat_post_message("Hello Ben", channel="@ben_ito").json()["message"]["rid"]
    ben = sign_in("ben_ito")
    assert [each["_id"] for each in ben.channels_list_joined().json()["channels"]] == ["GENERAL", room_id("help-desk")]
    assert [each["_id"] for each in ben.groups_list().json()["groups"]] == [group]
    assert [each["_id"] for each in ben.im_list().json()["ims"]] == [direct]
    assert [each["ts"] for each in ben.groups_history(group).json()["messages"]] == [in_group["ts"]]
