"""The judge `agent`: our own loop, in which the model opens the files and then gives its verdicts."""

from pydantic import BaseModel, Field

from tac_plugin.agents.conversation import Conversation, ShownPicture, actions_of
from tac_plugin.agents.trajectory import Action, Observation, Trajectory
from tac_plugin.agents.validation import read_tool_call
from tac_plugin.errors import JudgeOutage, ModelOutage, ModelRejected
from tac_plugin.gateway.client import ContentRefused, ContextFull, Reply
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.harness import Harness, JudgeConversation, read_settings
from tac_plugin.suites.briefcase.judging.tools import (
    PICTURES_PER_PART,
    GiveVerdict,
    JudgeBash,
    JudgeTool,
    JudgeToolResult,
    JudgeViewImage,
    Render,
)
from tac_plugin.util.model_text import read_json

METHOD = """

Open each file with `render`, then call `verdict` once for each check. You can make {turns} replies, each with any \
number of tool calls. Older pictures leave the conversation as new ones come; you can render them again."""
NUDGE = "Only calls of `verdict` count. Still without one: {ids}."
IDLE_REPLIES_ALLOWED = 3
SHORTENED = "The judge's context was full, so some of what it had opened was removed from the conversation."
TOO_MUCH = "what the judge opened in one reply does not fit its context; choose a larger model, or turn its vision off"


class AgentSettings(BaseModel, extra="forbid"):
    command_timeout: float = Field(default=300, gt=0)
    pictures_kept: int = Field(default=30, ge=PICTURES_PER_PART)
    """The most pictures that one request holds."""


class AgentHarness(Harness):
    def __init__(self, context: JudgeContext) -> None:
        super().__init__(context)
        self._settings = read_settings(AgentSettings, context)

    def run(self, conversation: JudgeConversation) -> None:
        _Loop(conversation, self.context, self._settings).run()


class _Loop:
    def __init__(self, conversation: JudgeConversation, context: JudgeContext, settings: AgentSettings) -> None:
        self._conversation = conversation
        self._settings = settings
        offered: list[type[JudgeTool]] = [Render, JudgeBash, *[JudgeViewImage] * context.settings.vision, GiveVerdict]
        self._tools = {tool.tool_name: tool for tool in offered}
        self._definitions = [tool.definition() for tool in offered]
        system = conversation.rules + METHOD.format(turns=context.settings.max_turns)
        self._history = Conversation(
            conversation.session,
            system,
            self._definitions,
            most_pictures=settings.pictures_kept,
            needs_latest=True,
            on_shortened=lambda reason: conversation.notes.append(SHORTENED),
        )
        self._trajectory = Trajectory(conversation.folder, "judge", conversation.session.model)
        self._trajectory.declare_tools(self._definitions)
        self._trajectory.tell("system", system)

    def run(self) -> None:
        collector, idle_replies = self._conversation.collector, 0
        self._tell(self._conversation.request)
        while collector.unjudged:
            reply = self._ask()
            idle_replies = 0 if self._act_on(reply) else idle_replies + 1
            if idle_replies == IDLE_REPLIES_ALLOWED:
                raise JudgeOutage(f"the judge called no tool in {idle_replies} replies; it said {reply.text[:200]!r}")
            if idle_replies:
                self._tell(reply.correction or NUDGE.format(ids=", ".join(collector.unjudged)))

    def _tell(self, message: str) -> None:
        self._history.add_user(message)
        self._trajectory.tell("user", message)

    def _ask(self) -> Reply:
        try:
            return self._history.ask()
        except ContextFull as error:
            has_opened = self._conversation.session.status().usage.turns
            raise JudgeOutage(f"{TOO_MUCH} ({error})" if has_opened else str(error)) from None
        except (ContentRefused, ModelOutage) as error:
            # Going on without the pictures would change the score, so that is the user's choice to make.
            if isinstance(error, ModelRejected) or not self._history.pictures:
                raise
            raise JudgeOutage(f"{error} (if the model takes no pictures, turn the judge's vision off)") from None

    def _act_on(self, reply: Reply) -> bool:
        """False if the reply calls no tool."""
        actions = actions_of(reply)
        self._trajectory.act(reply.text, actions, reply.usage, reply.message.get("reasoning_content"))
        receipt = self._take_verdicts(reply)
        results: list[JudgeToolResult] = []
        pictures: list[ShownPicture] = []
        for action in actions:
            result = receipt if action.name == GiveVerdict.tool_name else self._use_tool(action)
            if len(pictures) + len(result.pictures) > self._settings.pictures_kept:
                result = JudgeToolResult(
                    "That is too many pictures for one reply. Ask for this again in your next one."
                )
            results.append(result)
            pictures += (ShownPicture(each.jpeg, f"Evidence: {each.label}") for each in result.pictures)
            self._trajectory.observe(action, Observation(result.text, result.text))
            for each in result.pictures:
                self._trajectory.observe(action, Observation(each.label, image=each.jpeg))
        is_evidence = any(result.is_evidence for result in results)
        self._history.add_turn(reply, [result.text for result in results], pictures, is_evidence=is_evidence)
        return bool(actions)

    def _take_verdicts(self, reply: Reply) -> JudgeToolResult:
        """Runs before the reply's other tool calls, since the judge has not yet seen their results."""
        functions = [call["function"] for call in reply.message.get("tool_calls") or []]
        entries = [read_json(f.get("arguments") or "") for f in functions if f.get("name") == GiveVerdict.tool_name]
        if reply.finish_reason == "length":
            return JudgeToolResult("Your reply was cut off, so none of its verdicts counts. Give fewer at a time.")
        if not self._history.has_evidence:  # if all that it opened is gone, it would be judging blind
            return JudgeToolResult("Not recorded. Open the files, read what comes back, and then give your verdicts.")
        faults = self._conversation.collector.add(entries)
        return JudgeToolResult(
            " ".join([*faults, f"Still unjudged: {', '.join(self._conversation.collector.unjudged) or 'none'}."])
        )

    def _use_tool(self, action: Action) -> JudgeToolResult:
        if isinstance(tool := read_tool_call(self._tools, action), str):
            return JudgeToolResult(tool)
        return tool.use(self._conversation, self._conversation.clock.timeout(self._settings.command_timeout))
