"""Reading and validation of an untrusted results.json."""

from pathlib import Path

from pydantic import ValidationError

from labreport.comparison.item_extraction import extract_items
from labreport.core.exceptions import InputError, Location
from labreport.results.records import ResultsRecord
from labreport.utils.file_input import read_text


def read_results(path: Path) -> ResultsRecord:
    """Read a results.json. An inconsistent file raises InputError here, and not during a comparison."""
    try:
        results_record = ResultsRecord.model_validate_json(read_text(path)[0])
        for item in extract_items(results_record):
            item.cells  # noqa: B018 - Evaluating the lazy property raises if the record is inconsistent.
    except ValidationError as error:
        raise InputError(
            f"this is not a results.json that can be read: {_describe_validation_error(error)}", Location(str(path))
        ) from None
    except (LookupError, TypeError, ValueError, ArithmeticError):
        raise InputError("this results.json contradicts itself; run its spec again", Location(str(path))) from None
    return results_record


def _describe_validation_error(error: ValidationError) -> str:
    first_error = error.errors()[0]
    if first_error["loc"] == ("format",) and first_error["type"] != "missing":
        return "it is of a later format; upgrade labreport"
    return f"{'.'.join(map(str, first_error['loc']))} {first_error['msg']}".strip()
