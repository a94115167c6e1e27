"""Write docs/reference.md from the spec's models and the registries."""

from pathlib import Path

from labreport.authoring.reference import render_reference_page

if __name__ == "__main__":
    output_path = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
    output_path.write_text(render_reference_page(), encoding="utf-8", newline="\n")
