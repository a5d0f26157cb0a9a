"""The company that is generated from a seed."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from random import Random

from tac_plugin.company.channels import Channel, draw_channels
from tac_plugin.company.names import FIRST_NAMES, LAST_NAMES
from tac_plugin.company.positions import CHART
from tac_plugin.company.staff import Employee, draw_staff


@dataclass(frozen=True)
class Company:
    """All of its history lies before `today`."""

    seed: int
    staff: tuple[Employee, ...]
    channels: tuple[Channel, ...]
    departments: tuple[str, ...] = tuple(CHART)
    name: str = "The Agent Company"
    today: date = date(2025, 6, 16)

    @staticmethod
    @lru_cache(maxsize=32)
    def generate(seed: int) -> "Company":
        rng = Random(f"company/{seed}")
        staff = draw_staff(rng)
        return Company(seed, staff, draw_channels(staff, rng))

    def in_department(self, name: str) -> tuple[Employee, ...]:
        """The head comes first."""
        if name not in self.departments:
            raise LookupError(f"there is no department {name!r}, only {', '.join(self.departments)}")
        return tuple(each for each in self.staff if each.department == name)

    def head_of(self, department: str) -> Employee:
        return self.in_department(department)[0]

    def titled(self, title: str) -> Employee:
        """The only holder of `title`."""
        holders = [each for each in self.staff if each.title == title]
        if len(holders) != 1:
            raise LookupError(f"{len(holders)} people have the title {title!r}")
        return holders[0]

    def employee(self, username: str) -> Employee:
        return {each.username: each for each in self.staff}[username]

    def channel(self, name: str) -> Channel:
        return {each.name: each for each in self.channels}[name]

    def outsiders(self, rng: Random, count: int) -> list[str]:
        """Full names that share no first or last name with the staff or with each other."""
        taken = {name for each in self.staff for name in (each.first_name, each.last_name)}
        firsts, lasts = ([name for name in pool if name not in taken] for pool in (FIRST_NAMES, LAST_NAMES))
        if count > (most := min(len(firsts), len(lasts))):
            raise ValueError(f"there are names for {most} outsiders, not for {count}")
        pairs = zip(rng.sample(firsts, count), rng.sample(lasts, count), strict=True)
        return [f"{first} {last}" for first, last in pairs]
