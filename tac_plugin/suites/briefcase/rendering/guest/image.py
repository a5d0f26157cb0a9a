"""Pictures."""

from pathlib import Path

from PIL import Image, ImageOps

from . import limits
from .conversion import Conversion, recognise
from .programs import parsing

FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


def convert(path: Path, conversion: Conversion) -> None:
    Image.MAX_IMAGE_PIXELS = None  # ours is checked below, with a note in place of an error
    with parsing():
        image = Image.open(path, formats=FORMATS)
        conversion.add_section("Image", f"{image.format}, {image.width} x {image.height} pixels")
        if image.width * image.height > limits.PIXELS:
            conversion.notes.append(f"The image is not shown: it has more than {limits.PIXELS:,} pixels.")
            return
        conversion.first(1, range(getattr(image, "n_frames", 1)), "frames")
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright)
    if conversion.wants_pictures:
        conversion.add_picture("the image", flat)
    else:
        flat.thumbnail((2 * limits.SIDE, 2 * limits.SIDE))
        conversion.add_section("Words in the image, by OCR", recognise(flat))
        conversion.notes.append("The image is not shown. Its words were read by OCR, which makes mistakes.")
