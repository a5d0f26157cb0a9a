"""How much of one file a judge is shown. docs/reference/briefcase-judge.md lists the same figures."""

FILE_BYTES = 500 << 20
UNPACKED_BYTES = 500 << 20
CHARACTERS = 400_000
PAGES = 500
CELLS = 500_000
PICTURES = 60
CLOSE_UPS_A_SHEET = 6
FRAMES = 30
VIDEO_SECONDS = 1800
SOUNDS = 300
PIXELS = 100_000_000
SIDE = 1568
SECONDS = 900
