"""`hand_in`: pack the saved notebooks."""

import zipfile

from . import edition, views


def hand_in() -> None:
    """Pack your saved notebooks into one zip."""
    path = edition.FOLDER / "hand-in.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for notebook in sorted(edition.FOLDER.glob("*.ipynb")):
            archive.write(notebook, notebook.name)
    views.show_note(f"Hand in `{path.name}`.")
