"""Notes that state which fit a table or a figure comes from.

`holdout: {fraction}` tests one model that was fitted to a part of the training set, while the printed rule and the
figures are of the model that was fitted to all of it. Without these notes a reader would take the two for one model.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeVar

from labreport.i18n.rich_text import RichText
from labreport.report.document import Block, TableBlock
from labreport.report.view import View

BlockT = TypeVar("BlockT", Block, TableBlock)


def needs_fit_notes(view: View) -> bool:
    """Return whether a trained classifier is evaluated on a single split of its training set."""
    return any(
        run.is_trained and evaluation.is_single_split for run in view.runs for evaluation in run.evaluations.values()
    )


def describe_fit(view: View, evaluation_name: str | None = None) -> RichText:
    """Return the note for the results of one evaluation, or for the run's own model if `evaluation_name` is None."""
    if not needs_fit_notes(view):
        return ()
    refits = any(
        name == evaluation_name and evaluation.refits
        for run in view.runs
        for name, evaluation in run.evaluations.items()
    )
    return view.words.translate_rich("fits.partial" if refits else "fits.full")


def describe_all_fits(view: View) -> RichText:
    """Return the sentence that names every evaluation that refits the model."""
    descriptions = dict.fromkeys(
        view.how(name) for run in view.runs for name, evaluation in run.evaluations.items() if evaluation.refits
    )
    return view.words.translate_rich("fits.mixed", how=view.words.format_list(descriptions))


def add_fit_notes(view: View, blocks: Iterable[BlockT], evaluation_name: str | None = None) -> Iterator[BlockT]:
    """Yield `blocks`, with the note of `describe_fit` added to each table."""
    note = describe_fit(view, evaluation_name)
    for block in blocks:
        if note and isinstance(block, TableBlock):
            yield replace(block, note=view.words.join_sentences([note, block.note]))
        else:
            yield block
