"""Two ways to show a run's progress among pytest's own output: a panel on a terminal, and a line in a log."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from rich.cells import cell_len, set_cell_size

ERASE_BELOW = "\x1b[J"
_DOWN, _UP, _SAVE_CURSOR, _RESTORE_CURSOR, _DIM = "\x1bD", "\x1b[A", "\x1b7", "\x1b8", "\x1b[2m"
MOST_ROWS = 16
SHORTEST_NAME = 20

Rows = Sequence[Sequence[str]]


class LiveDisplay(ABC):
    """`show` is called from a thread, while pytest's capture may have taken standard output away."""

    def __init__(self, writer: Any, descriptor: int) -> None:
        self.needs_redraw = threading.Event()
        """Set when something has to be shown again."""
        self._writer = writer
        self._descriptor = descriptor
        self._lock = threading.RLock()
        self._open = False
        self._pytest_line = ""
        """What pytest has written since its last line break."""

    @contextmanager
    def opened(self) -> Iterator[None]:
        """pytest has no hook for its output, so the writer is wrapped, as pytest's own pastebin plugin does."""
        original = self._writer.write

        def write(text: str, *, flush: bool = False, **markup: bool) -> None:
            with self._lock:
                self._restore()
                original(text, flush=True, **markup)
                self._pytest_line = (self._pytest_line + text).rpartition("\n")[2]

        self._writer.flush()
        self._descriptor = os.dup(self._descriptor)
        self._writer.write, self._open = write, True
        try:
            yield
        finally:
            self.close()
            self._writer.write = original
            os.close(self._descriptor)

    def show(self, headline: str, rows: Rows) -> None:
        with self._lock:
            if self._open:
                self._draw(headline, rows)

    def close(self) -> None:
        with self._lock:
            self._restore()
            self._open = False

    def _put(self, text: str) -> None:
        with suppress(OSError):  # the terminal may be gone
            os.write(self._descriptor, text.encode(errors="replace"))

    @abstractmethod
    def _draw(self, headline: str, rows: Rows) -> None: ...

    @abstractmethod
    def _restore(self) -> None:
        """Restores the terminal to how pytest left it, before pytest writes again."""


class PanelDisplay(LiveDisplay):
    """Is drawn below the cursor, which stays in pytest's unfinished line. rich's `Live` would wipe that line."""

    _drawn = False

    def _draw(self, headline: str, rows: Rows) -> None:
        width, height = os.get_terminal_size(self._descriptor)
        # After a line that is exactly full, moving the cursor would make pytest overwrite its last character.
        at_edge = width and self._pytest_line and cell_len(self._pytest_line) % width == 0
        if at_edge or width < SHORTEST_NAME or height < 4 or self._in_background():
            return
        room = min(MOST_ROWS, height - 3)
        lines = _aligned(rows, width - 3)
        if len(lines) > room:
            lines[room - 1 :] = [f"and {len(lines) - room + 1} more"]
        lines = [f"tac: {headline}", *(f"  {line}" for line in lines)]
        panel = "".join(f"\r\n{set_cell_size(line, width - 1).rstrip()}" for line in lines)
        # Scrolling first keeps the saved position true.
        scroll = _DOWN * len(lines) + _UP * len(lines)
        self._put(f"{ERASE_BELOW}{scroll}{_SAVE_CURSOR}{_DIM * self._writer.hasmarkup}{panel}{_RESTORE_CURSOR}")
        self._drawn = True

    def _restore(self) -> None:
        if self._drawn:
            self._drawn = False
            if not self._in_background():
                self._put(ERASE_BELOW)
            self.needs_redraw.set()

    def _in_background(self) -> bool:
        with suppress(OSError):
            return os.tcgetpgrp(self._descriptor) != os.getpgrp()
        return False


class LogDisplay(LiveDisplay):
    """Breaks pytest's unfinished line, and repeats it when pytest goes on, so that a verdict stays beside its name."""

    _broken = False

    def _draw(self, headline: str, rows: Rows) -> None:
        running = [f"{name} ({', '.join(filter(None, facts))})" for name, *facts in rows[:MOST_ROWS]]
        line_break = "\n" if self._pytest_line and not self._broken else ""
        self._put(f"{line_break}tac: {'; '.join([headline, *running])}\n")
        self._broken = True

    def _restore(self) -> None:
        if self._broken:
            self._broken = False
            self._put(self._pytest_line)


def _aligned(rows: Rows, width: int) -> list[str]:
    """Names give way first on a narrow terminal. They lose their middle, since tasks and epochs differ at the end."""
    if not rows:
        return []
    longest, *sizes = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    room = min(longest, max(width - sum(size + 2 for size in sizes if size), SHORTEST_NAME))
    lines = []
    for name, *facts in rows:
        fitted = name if cell_len(name) <= room else f"{name[: room // 2 - 2]}...{name[-(room // 2 - 1) :]}"
        columns = (fact.rjust(size) for fact, size in zip(facts, sizes, strict=True) if size)
        lines.append("  ".join([set_cell_size(fitted, room), *columns]))
    return lines
