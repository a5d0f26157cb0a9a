"""The models that the manual and the examples tell people to use are current."""

import json
import re
from importlib.metadata import distribution

from tests.test_manual import CHECKOUT

# Move this on with each release. A model must then stay for about six months.
MUST_LAST_UNTIL = "2027-06-30"
TABLE = json.loads(
    distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json").read_bytes()
)
PROVIDERS = "|".join({re.escape(entry["litellm_provider"]) for entry in TABLE.values() if "litellm_provider" in entry})
# Placeholders are in capitals or begin with `$`.
WITH_PROVIDER = re.compile(rf"(?<![\w/.-])(?:{PROVIDERS})/[a-z](?:[\w.:/@-]*\w)?")
AFTER_OPTION = re.compile(r"""(?:--[a-z-]*model[ =]|MODEL(?:=|: ))["']?(?!scripted)([a-z][\w.:/@-]*\d[\w.:/@-]*)""")
PAGES = [CHECKOUT / "README.md", *CHECKOUT.glob("docs/**/*.md"), *CHECKOUT.glob("examples/**/*.y*ml")]
MODELS_PAGE = CHECKOUT / "docs/reference/models.md"


def models_in(text):
    text = text.replace("/responses/", "/")
    return {*WITH_PROVIDER.findall(text), *AFTER_OPTION.findall(text)}


def fault_of(model):
    provider, _, name = model.partition("/")
    entry = TABLE.get(model) or TABLE.get(name, {})
    if model not in TABLE and entry.get("litellm_provider") != provider:
        return "is not in litellm's table"
    retired = entry.get("deprecation_date", MUST_LAST_UNTIL)
    return f"is retired on {retired}" if retired < MUST_LAST_UNTIL else None


def faults_in(text):
    return {model: fault for model in models_in(text) if (fault := fault_of(model))}


def test_retired_and_unknown_models_are_found():
    text = "Use `openai/gpt-5-nano`, anthropic/claude-0. Or --tac-npc-model=gpt-4o, but not openai/NAME or $MODEL."
    assert faults_in(text).keys() == {"openai/gpt-5-nano", "anthropic/claude-0", "gpt-4o"}


def test_every_model_is_in_the_locked_table_and_not_about_to_retire():
    text = "\n".join(page.read_text() for page in PAGES)
    assert models_in(text)
    assert faults_in(text) == {}


def test_models_are_named_in_few_places():
    naming = {page for page in PAGES if page.suffix == ".md" and models_in(page.read_text())}
    assert naming == {CHECKOUT / "README.md", MODELS_PAGE}
