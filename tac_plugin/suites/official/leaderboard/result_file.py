"""The contents of an eval_<task>-image.json file."""

import json
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from tac_plugin.errors import Refusal
from tac_plugin.schema.records import Case, Result
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.schema.usage import Usage

ROUNDING = 1e-9


def _number(value: object) -> object:
    """Some graders write `true` for one point."""
    if not isinstance(value, int | float) or not 0 <= value < 1e9:
        raise ValueError(f"{json.dumps(value)[:40]} is not a number of points")
    return int(value) if value == int(value) else value


class Points(BaseModel):
    total: Annotated[int, BeforeValidator(_number)]
    result: Annotated[int | float, BeforeValidator(_number)]

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if self.result > self.total:
            raise ValueError(f"{self.result} of {self.total} points is impossible")
        return self


class LeaderboardResult(BaseModel):
    checkpoints: list[Points] = Field(default_factory=list)
    final_score: Points
    """What counts. A task's bonus rule can raise it above the sum of the checkpoints."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        final = self.final_score
        if not final.total:
            raise ValueError("final_score has a total of 0 points")
        if self.checkpoints and (held := sum(points.total for points in self.checkpoints)) != final.total:
            raise ValueError(f"its checkpoints hold {held} points, but final_score has a total of {final.total}")
        if (earned := sum(points.result for points in self.checkpoints)) > final.result + ROUNDING:
            raise ValueError(f"its checkpoints earn {earned} points, but final_score has only {final.result}")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except ValidationError as error:
            fault = error.errors()[0]
            place, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
            raise Refusal(f"{path} is damaged: {f'{place}: ' if place else ''}{message}.") from None
        except (OSError, ValueError, RecursionError) as error:
            raise Refusal(f"{path} cannot be read as JSON: {error}") from None

    @classmethod
    def of(cls, result: Result) -> Self:
        checkpoints = [{"total": each.points, "result": each.earned} for each in result.checkpoints]
        return cls.model_validate(
            {"checkpoints": checkpoints, "final_score": {"total": result.total, "result": result.earned}}
        )

    def as_result(self, case: Case) -> Result:
        final = self.final_score
        return Result.of(
            case,
            status="scored",
            earned=final.result,
            total=final.total,
            passed=final.result == final.total,
            checkpoints=[
                CheckpointResult(name=f"checkpoint {number}", points=points.total, earned=points.result)
                for number, points in enumerate(self.checkpoints, 1)
            ],
            usage={"agent": Usage(cost_usd=None)},
        )
