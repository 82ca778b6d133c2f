"""Outside a notebook, what the checker shows is printed as text."""

from autograder.checker import views


def test_each_note_is_printed_once_and_without_its_html(capsys, monkeypatch):
    monkeypatch.setattr(views, "get_ipython", lambda: None)
    panel, notes = views.UpdatingOutput(), [("First passes.", views.GREEN)]
    panel.show_status(notes, "Running the second.")
    panel.show_notes([*notes, ("Packed.", views.GREEN)])
    views.show_note("Done.")
    assert capsys.readouterr().out == "Running the second.\nFirst passes.\nPacked.\nDone.\n"
