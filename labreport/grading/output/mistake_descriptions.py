"""Translated descriptions of diagnosed mistakes."""

from collections.abc import Sequence

from labreport.grading.scoring.mistakes import mistakes
from labreport.i18n.translator import Translator


def describe_mistake(name: str, translator: Translator, reveal: bool = True) -> str:
    """Describe the mistake `name` in a clause with no final period.

    A plug-in's description comes from its `wording`, or else its docstring. Unless `reveal` is true, a mistake whose
    description implies the key's value only names the setting.
    """
    if not reveal and translator.get_entry("redacted_mistakes", name):
        return translator.translate(f"redacted_mistakes.{name}")
    mistake_class = mistakes[name]
    plugin_wording = mistake_class.wording.get(translator.language) or mistake_class.wording.get("en") or {}
    description = translator.get_entry("mistakes", name) or plugin_wording.get("title") or mistake_class.__doc__ or name
    return str(description).rstrip(".。")


def describe_diagnosis(mistake_names: Sequence[str], translator: Translator, reveal: bool = True) -> str:
    """Return the sentence that lists the mistakes that explain an answer, or says that none does."""
    descriptions = dict.fromkeys(describe_mistake(name, translator, reveal) for name in mistake_names)
    plural_form = {0: "none", 1: "one"}.get(len(descriptions), "several")
    separator = str(translator.get_entry("list", "clause"))
    return translator.translate(f"diagnosis.{plural_form}", mistakes=separator.join(descriptions))
