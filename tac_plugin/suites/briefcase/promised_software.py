"""Checking, before any token is spent, that the software which the dataset's prompt promises the agent works."""

import json

from tac_plugin.sandbox.handle import Sandbox

PYTHON = "3.13"
MODULES = [
    *("numpy", "pandas", "polars", "scipy", "matplotlib.pyplot", "plotly", "sklearn"),
    *("docx", "pptx", "openpyxl", "fitz", "pdfplumber", "reportlab", "weasyprint", "PIL.Image", "cv2"),
]
LAUNCH_BROWSER = "from playwright.sync_api import sync_playwright as p; p().start().chromium.launch().close()"
PROGRAMS = {
    f"Python {PYTHON}": f"python --version | grep -F ' {PYTHON}.'",
    "Playwright": f"python -c '{LAUNCH_BROWSER}'",
    "LibreOffice": "soffice --version",
    "Pandoc": "pandoc --version",
    "Tesseract": "tesseract --version",
    "FFmpeg": "ffmpeg -version && ffprobe -version",
    "ImageMagick": "convert -version",
    "Ghostscript": "gs --version",
    "TeX Live": "pdflatex --version && kpsewhich tikz.sty",
    "OpenJDK": "java -version",
    "Chromium": "chromium --version",
    "jq": "jq --version",
    "git": "git --version",
}
_TRY_IMPORTS = """
import importlib, json, sys
broken = []
for name in sys.argv[1:]:
    try:
        importlib.import_module(name)
    except Exception:
        broken.append(name)
print("\\n" + json.dumps(broken))
"""
SECONDS = 600


def missing_software(sandbox: Sandbox) -> list[str]:
    broken = [name for name, command in PROGRAMS.items() if not sandbox.run(command, timeout=SECONDS).ok]
    imports = sandbox.run(["bash", "-c", 'python "$@" 2>/dev/null', "-", "-c", _TRY_IMPORTS, *MODULES], timeout=SECONDS)
    return broken + (json.loads(imports.output.splitlines()[-1]) if imports.ok else ["the Python libraries"])
