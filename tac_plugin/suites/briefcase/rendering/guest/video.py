"""Videos: their streams, subtitles, the timing of their sound, and frames."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops

from . import limits
from .conversion import Conversion, recognise
from .programs import Unreadable, run

# Other formats, such as playlists, would make FFmpeg open further files.
CONTAINERS = ("-format_whitelist", "mov,matroska,avi,mpegts")
SILENCE = "silencedetect=noise=-45dB:duration=0.5"
FRAME_SIDE = 1280
# Two frames show the same if, at this size, hardly any pixel differs by more than compression explains.
THUMBNAIL = (320, 180)
NOISE = 24
CHANGED_PIXELS = 8

Stream = dict[str, Any]


def convert(path: Path, conversion: Conversion) -> None:
    probe = json.loads(
        run("ffprobe", "-v", "error", *CONTAINERS, "-show_format", "-show_streams", "-of", "json", path).stdout
    )
    duration = float(probe["format"].get("duration", 0))
    streams = [stream for stream in probe["streams"] if not stream.get("disposition", {}).get("attached_pic")]
    video, audio, subtitles = (
        [stream for stream in streams if stream.get("codec_type") == kind] for kind in ("video", "audio", "subtitle")
    )
    facts = [f"Container: {probe['format']['format_long_name']}", f"Duration: {_clock(duration)} ({duration:.2f} s)"]
    facts += [_describe(stream) for stream in streams]
    for kind, found in ("video", video), ("audio", audio), ("subtitle", subtitles):
        facts += [f"There is no {kind} stream."] * (not found)
    conversion.add_section("Video", "\n".join(facts))
    if duration > limits.VIDEO_SECONDS:
        conversion.notes.append(f"Frames and sound cover only the first {limits.VIDEO_SECONDS // 60} minutes.")

    steps: list[tuple[str, Callable[[], None]]] = [
        *(
            ("subtitles", partial(_subtitles, path, each, conversion))
            for each in conversion.first(5, subtitles, "subtitles")
        ),
        *(("audio", partial(_sound, path, each, conversion)) for each in conversion.first(1, audio, "audio streams")),
        *(("frames", partial(_frames, path, each, conversion)) for each in conversion.first(1, video, "video streams")),
    ]
    for what, step in steps:
        try:
            step()
        except Unreadable as cause:
            conversion.note_file_fault(f"The {what} cannot be decoded", cause)


def _describe(stream: Stream) -> str:
    units = {"width": "pixels wide", "height": "high", "avg_frame_rate": "frames a second", "sample_rate": "Hz"}
    units |= {"channels": "channel(s)", "duration": "s"}
    facts = [f"{stream[key]} {unit}" for key, unit in units.items() if stream.get(key, "0/0") != "0/0"]
    return f"Stream {stream['index']}: {stream.get('codec_type')}, {', '.join([stream.get('codec_name', '?'), *facts])}"


def _decode(path: Path, stream: Stream, *output: str | Path, level: str = "error") -> tuple[str, str]:
    source = (*CONTAINERS, "-t", str(limits.VIDEO_SECONDS), "-i", path, "-map", f"0:{stream['index']}")
    result = run("ffmpeg", "-hide_banner", "-nostats", "-v", level, *source, *output)
    return result.stdout, result.stderr


def _subtitles(path: Path, stream: Stream, conversion: Conversion) -> None:
    conversion.add_section(f"Subtitles in stream {stream['index']}", _decode(path, stream, "-f", "srt", "-")[0])


def _sound(path: Path, stream: Stream, conversion: Conversion) -> None:
    # Padded to the start of the video, so that times are those of a player.
    filters = f"aresample=async=1:first_pts=0,{SILENCE},volumedetect"
    progress, log = _decode(path, stream, "-af", filters, "-progress", "-", "-f", "null", "/dev/null", level="info")
    if not (ends := re.findall(r"^out_time_us=(\d+)", progress, re.MULTILINE)):
        raise Unreadable("it holds no samples")
    silences = re.findall(r"^\[silencedetect @ \w+\] silence_(?:start|end): ([-\d.e]+)", log, re.MULTILINE)
    edges = [0.0, *map(float, silences), int(ends[-1]) / 1e6]
    sounds = [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=False) if end - start > 0.1]
    levels = re.findall(r"^\[Parsed_volumedetect\w+ @ \w+\] (mean|max)_volume: (\S+ dB)", log, re.MULTILINE)
    lines = [
        f"Volume: {', '.join(' '.join(level) for level in levels)}",
        f"There is sound for {sum(end - start for start, end in sounds):.1f} s, at:" if sounds else "It is all silent.",
        *(
            f"{_clock(start)} to {_clock(end)}"
            for start, end in conversion.first(limits.SOUNDS, sounds, "sounds' times")
        ),
    ]
    conversion.add_section("Timing of the audio", "\n".join(lines))
    conversion.notes.append("The audio is not heard or transcribed: only its volume and timing are given.")


def _frames(path: Path, stream: Stream, conversion: Conversion) -> None:
    folder = Path(tempfile.mkdtemp(dir="."))
    # Seeking would miss the slides of a video that stores each only once, so all of it is decoded.
    size = f"'min({FRAME_SIDE},iw)':'min({FRAME_SIDE},ih)':force_original_aspect_ratio=decrease"
    filters = f"fps=1:start_time=0:round=up,scale={size},format=yuvj420p"
    log = _decode(path, stream, "-vf", filters, "-q:v", "3", folder / "%05d.jpg")[1]
    if not (frames := sorted(folder.iterdir())):
        raise Unreadable("it holds no frames")
    if log.strip():
        conversion.notes.append(
            f"The video has faults, and gave {len(frames)} s of frames: {log.splitlines()[-1][:200]}"
        )
    stills = _stills(frames)
    for still in _choose(stills, len(frames)):
        second = still[len(still) // 2]
        label = f"frame at {_clock(second, 0)}"
        if len(still) > 1:
            label += f", unchanged from {_clock(still[0], 0)} to {_clock(still[-1], 0)}"
        with Image.open(frames[second]) as frame:
            if conversion.wants_pictures:
                conversion.add_picture(label, frame)
            else:
                conversion.add_section(f"Words in the {label}, by OCR", recognise(frame))
    conversion.notes.append(
        f"Motion is not shown. One frame a second gave {len(stills)} different view(s), of which "
        f"{min(len(stills), limits.FRAMES)} are "
        f"{'shown' if conversion.wants_pictures else 'read by OCR and none shown'}."
    )


def _stills(frames: list[Path]) -> list[range]:
    """The stretches of seconds in which the picture stays the same."""
    starts, last = [], None
    for second, path in enumerate(frames):
        with Image.open(path) as frame:
            small = frame.convert("L").resize(THUMBNAIL, Image.Resampling.BOX)
        if last is None or sum(ImageChops.difference(small, last).histogram()[NOISE:]) > CHANGED_PIXELS:
            starts.append(second)
            last = small
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(frames)], strict=True)]


def _choose(stills: list[range], seconds: int) -> list[range]:
    """Chooses the stills that are on screen at evenly spaced times, and then the longest of the others."""
    times = [int((number + 0.5) * seconds / limits.FRAMES) for number in range(limits.FRAMES)]
    ranked = sorted(stills, key=lambda still: (not any(time in still for time in times), -len(still)))
    return sorted(ranked[: limits.FRAMES], key=lambda still: still.start)


def _clock(seconds: float, decimals: int = 1) -> str:
    minutes, rest = divmod(round(max(seconds, 0), decimals), 60)
    return f"{minutes:.0f}:{rest:0{4 if decimals else 2}.{decimals}f}"
