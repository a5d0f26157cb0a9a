"""Putting the company into an empty Rocket.Chat."""

from itertools import groupby
from operator import attrgetter

from tac_plugin.company.channels import Channel
from tac_plugin.company.generated import Company
from tac_plugin.company.history import past_messages
from tac_plugin.services.rocketchat.client import RocketChat


def populate_chat(company: Company, chat: RocketChat) -> None:
    """`chat` is signed in as the admin, which is the agent's account."""
    for each in company.staff:
        chat.add_user(each.username, each.name, email=each.email, bio=each.bio)
    room_ids = {channel.name: _open_channel(chat, channel) for channel in company.channels}
    by_author = attrgetter("author")
    for author, said in groupby(sorted(past_messages(company), key=by_author), by_author):
        # Only a bot may date a message back. `RocketChat.post` would lend the role anew for every message.
        chat.call("POST", "roles.addUserToRole", roleName="bot", username=author)
        for past in said:
            message = {"rid": room_ids[past.channel], "msg": past.text, "ts": past.sent.isoformat()}
            chat.as_user(author).call("POST", "chat.sendMessage", message=message)
        chat.call("POST", "roles.removeUserFromRole", roleName="bot", username=author)


def _open_channel(chat: RocketChat, channel: Channel) -> str:
    if channel.name == "general":
        chat.call("POST", "channels.setTopic", roomName=channel.name, topic=channel.topic)
    else:
        chat.add_channel(channel.name, channel.members, topic=channel.topic)
    room_id: str = chat.call("GET", "rooms.info", roomName=channel.name)["room"]["_id"]
    chat.call("POST", "channels.addOwner", roomId=room_id, username=channel.owner)
    if not channel.has_agent:
        chat.call("POST", "channels.leave", roomId=room_id)
    return room_id
