"""A case's steps and screenshots, as a submission holds them."""

import json
import shutil
from pathlib import Path
from typing import Any

from tac_plugin.errors import Refusal
from tac_plugin.schema.usage import Usage
from tac_plugin.util.files import write_atomically

# summarise_results.py stops with an error at a call to a model whose name holds none of these.
PRICED_MODELS = (
    "amazon.nova-pro-v1:0",
    "claude-3-5-sonnet",
    "claude-3-7-sonnet",
    "gemini-1.5-pro",
    "gemini-2.0-flash-exp",
    "gemini-2.5-pro-preview-05-06",
    "gpt-4o",
    "llama-v3p1-405b-instruct",
    "llama-v3p1-70b-instruct",
    "llama-v3p3-70b-instruct",
    "qwen2-72b",
    "qwen2p5-72b",
)


def is_priced(model: str) -> bool:
    return any(name in model.lower() for name in PRICED_MODELS)


def model_calls(evidence: Path, model: str, turns: int) -> list[dict[str, Any]]:
    """One event for each answered call. The gateway's log has them all, also those of an agent in the sandbox."""
    if not turns:
        return []
    log = evidence / "calls" / "agent.jsonl"
    try:
        with log.open(encoding="utf-8") as lines:
            calls = [(call["time"], Usage(**call["usage"])) for call in map(json.loads, lines)]
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise Refusal(f"{log} is damaged or missing, so the agent's steps cannot be counted: {error}") from None
    answered = [(time, usage) for time, usage in calls if usage.turns]
    if len(answered) != turns:
        raise Refusal(f"{log} is damaged: it holds {len(answered)} answered calls, and the result counts {turns}.")
    return [
        {
            "id": number,
            "timestamp": time,
            "source": "agent",
            "tool_call_metadata": {
                "model_response": {
                    "id": f"call-{number}",
                    "model": model,
                    "usage": usage.model_dump(include={"prompt_tokens", "completion_tokens"}),
                }
            },
        }
        for number, (time, usage) in enumerate(answered, 1)
    ]


def copy_steps(evidence: Path, submission: Path, image: str) -> None:
    """`image` is `<task>-image`. An imported case has no steps to copy."""
    if (transcript := evidence / "transcript.txt").exists():
        shutil.copyfile(transcript, submission / "trajectories" / f"transcript_{image}.txt")
    if not (path := evidence / "trajectory.json").exists():
        return
    try:
        trajectory = json.loads(path.read_bytes())
        for number, source in enumerate(_picture_sources(trajectory)):
            picture = evidence / "images" / Path(source["path"]).name
            name = f"screenshots/{image}/{number}{picture.suffix}"
            write_atomically(submission / name, picture.read_bytes())
            source["path"] = f"../{name}"
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise Refusal(f"{path} is damaged, or a picture that it names is missing: {error}") from None
    write_atomically(submission / "trajectories" / f"atif_{image}.json", json.dumps(trajectory, indent=1))


def _picture_sources(trajectory: dict[str, Any]) -> list[dict[str, str]]:
    contents = (
        result.get("content")
        for step in trajectory["steps"]
        for result in step.get("observation", {}).get("results", [])
    )
    return [
        part["source"] for parts in contents if isinstance(parts, list) for part in parts if part["type"] == "image"
    ]
