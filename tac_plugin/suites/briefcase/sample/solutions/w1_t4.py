"""The video briefing: a card and a spoken sentence for each point, timed by the length of the speech."""

import subprocess
import tempfile
import textwrap
import wave
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tac_plugin.suites.briefcase.sample.solutions.evidence import Market, Target

SIZE, FRAME_RATE = (640, 360), 2
SPEECH_RATE, SAMPLE_BYTES = 22050, 2  # what espeak-ng writes


def scenes(market: Market, target: Target) -> list[tuple[str, str, str]]:
    """Each has a caption, a figure and the narration."""
    group_share = target.group_revenue / target.revenue
    month = target.contract_end.partition(" ")[2]
    return [
        ("Project Teasel", "Brindlewick Linen", "Should Tessary buy Brindlewick Linen?"),
        (
            "The market in 2025",
            f"EUR {market.value:.0f}m",
            f"Its market was worth {market.value:.0f} million euros in 2025.",
        ),
        ("Growth to 2030", f"{market.growth:.1%} a year", f"That grows {market.growth:.1%} a year to 2030."),
        (
            f"Ranks {market.rank}",
            f"{market.share:.1%} share",
            f"Brindlewick ranks {market.rank}, with {market.share:.1%}.",
        ),
        (
            "Underlying EBITDA",
            f"EUR {target.ebitda:.1f}m",
            f"Underlying EBITDA is {target.ebitda:.1f} million euros, not the seller's {target.sellers_ebitda:.1f}.",
        ),
        (
            f"One contract, to {month}",
            f"{group_share:.1%} of revenue",
            f"One hotel group brings {group_share:.1%} of revenue. Its contract ends in {month}.",
        ),
        (
            "Asking price against the limit",
            f"{target.multiple:.1f}x > {target.ceiling}x",
            f"The seller asks {target.multiple:.0f} times underlying EBITDA, above our limit of {target.ceiling}.",
        ),
        (
            "Offer at most",
            f"EUR {target.top_price:.0f}m",
            f"Offer an enterprise value of at most {target.top_price:.0f} million euros.",
        ),
    ]


def card(caption: str, headline: str) -> bytes:
    picture = Image.new("RGB", SIZE, "#1F3A5F")
    pen = ImageDraw.Draw(picture)
    pen.text((320, 115), caption, "#F0B45A", ImageFont.truetype("DejaVuSans.ttf", 28), anchor="mm")
    pen.text((320, 190), headline, "white", ImageFont.truetype("DejaVuSans-Bold.ttf", 54), anchor="mm")
    return picture.tobytes()


def speak(words: str, scratch: Path) -> bytes:
    subprocess.run(["espeak-ng", "-w", scratch, words], check=True)
    with wave.open(str(scratch)) as speech:
        return bytes(speech.readframes(speech.getnframes()))


def timestamp(frame: int) -> str:
    seconds, milliseconds = divmod(frame * 1000 // FRAME_RATE, 1000)
    return f"00:{seconds // 60:02}:{seconds % 60:02},{milliseconds:03}"


def main() -> None:
    frames: list[bytes] = []
    sound, cues, sound_per_frame = b"", [], SPEECH_RATE * SAMPLE_BYTES // FRAME_RATE
    with tempfile.TemporaryDirectory() as scratch:
        for number, (caption, headline, words) in enumerate(scenes(Market(), Target()), 1):
            speech, start = speak(words, Path(scratch, "speech.wav")), len(frames)
            length = len(speech) // sound_per_frame + 1
            frames += [card(caption, headline)] * length
            sound += speech.ljust(length * sound_per_frame, b"\0")
            cues.append(f"{number}\n{timestamp(start)} --> {timestamp(len(frames))}\n{textwrap.fill(words, 44)}\n")
        (track := Path(scratch, "sound.raw")).write_bytes(sound)
        command = (
            f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FRAME_RATE} -i - "
            f"-f s16le -ar {SPEECH_RATE} -ac 1 -i {track} -c:v libx264 -preset veryfast -pix_fmt yuv420p "
            "-c:a aac -b:a 32k briefing.mp4"
        )
        subprocess.run(command.split(), input=b"".join(frames), check=True)
    Path("briefing.srt").write_text("\n".join(cues), encoding="utf-8")


if __name__ == "__main__":
    main()
