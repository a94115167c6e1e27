"""Write a Word file with pandoc. The document is passed as a pandoc AST, so that no text is parsed again."""

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from labreport.core.exceptions import InputError
from labreport.i18n.rich_text import Math
from labreport.i18n.translator import Translator
from labreport.report.document import Document
from labreport.report.writers.docx.pandoc_ast import AstBuilder
from labreport.utils.processes import run_program


def build_docx(document: Document, translator: Translator, reference_path: Path | None) -> bytes:
    """Return `document` as a Word file. `reference_path` is a theme's reference.docx, which supplies the styles."""
    try:
        import pypandoc

        from labreport.report.writers.docx.styles import finalize_docx
    except ImportError:
        raise InputError(
            'a Word file needs the extra `docx`: in labreport\'s directory, run `pip install ".[docx]"`'
        ) from None
    builder = AstBuilder(document, translator)
    ast = builder.build_ast()
    with TemporaryDirectory() as directory:
        output_path = Path(directory, "report.docx")
        # Images are passed as files, since pandoc would store a data URL twice.
        # They and the reference file are the only paths that pandoc is given to read.
        for file_name, content in builder.images.items():
            Path(directory, file_name).write_bytes(content)
        command = [pypandoc.get_pandoc_path(), "--from=json", f"--output={output_path}", f"--resource-path={directory}"]
        if reference_path:
            command.append(f"--reference-doc={reference_path}")
        process = run_program(command, stdin=json.dumps(ast).encode())
        stderr = " ".join(process.stderr.decode(errors="replace").split())
        _check_formula_warnings(stderr, builder.formulas)
        if process.returncode:
            raise InputError(f"pandoc could not write the Word file: {stderr[-300:]}")
        return finalize_docx(output_path, document, builder.tables, use_default_styles=reference_path is None)


def _check_formula_warnings(stderr: str, formulas: Mapping[str, Math]) -> None:
    """Raise InputError for the first formula that pandoc could not convert, which it reports only as a warning."""
    for latex, math in formulas.items():
        if f"Could not convert TeX math {' '.join(latex.split())}" in stderr:
            message = f"the formula `{math.latex[:60]}` cannot be converted for Word; write it with simpler commands"
            raise InputError(message, math.location)
