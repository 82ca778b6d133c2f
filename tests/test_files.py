import os
import stat

import pytest

from autograder.files import replacing, write_file, write_folder

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows has no modes")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(autouse=True)
def shared_umask():
    before = os.umask(0o002)
    yield
    os.umask(before)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old").write_bytes(b"old")
    return tmp_path / "old"


@pytest.mark.parametrize("kept", [0o600, 0o640, 0o444, 0o755], ids=oct)
def test_a_file_and_its_draft_have_the_old_mode(old, kept):
    old.chmod(kept)
    with replacing(old) as draft:
        assert stat.S_IMODE(os.fstat(draft.fileno()).st_mode) == kept
        draft.write(b"new")
    assert (old.read_bytes(), mode(old)) == (b"new", kept)


def test_a_file_keeps_its_owner(old):
    if os.geteuid():
        pytest.skip("only root may give a file away")
    os.chown(old, 1234, 4321)
    write_file(old, b"new")
    assert (old.stat().st_uid, old.stat().st_gid) == (1234, 4321)


def test_a_link_to_a_file_stays(tmp_path, old):
    (link := tmp_path / "link").symlink_to("old")
    write_file(link, b"new")
    assert link.is_symlink() and old.read_bytes() == b"new"


def test_a_failed_write_leaves_only_the_old_file(tmp_path, old):
    with pytest.raises(ZeroDivisionError), replacing(old) as draft:
        draft.write(bytes(1 // 0))
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"old"


def test_a_linked_folder_stays_linked_and_keeps_its_modes(tmp_path):
    write_folder(real := tmp_path / "real", {"in/a": b"1", "gone": b""})
    modes = {real: 0o750, real / "in": 0o700, real / "in/a": 0o600}
    for path, kept in modes.items():
        path.chmod(kept)
    (link := tmp_path / "link").symlink_to(real)
    write_folder(link, {"in/a": b"2"})
    assert link.is_symlink() and (real / "in/a").read_bytes() == b"2"
    assert {path: mode(path) for path in [real, *real.rglob("*")]} == modes


def test_a_link_inside_a_folder_is_not_written_through(tmp_path, old):
    (folder := tmp_path / "folder").mkdir()
    (folder / "a").symlink_to(old)
    write_folder(folder, {"a": b"new"})
    assert (old.read_bytes(), (folder / "a").read_bytes()) == (b"old", b"new")


def test_a_shared_folder_stays_shared(tmp_path):
    tmp_path.chmod(0o2775)
    for _ in range(2):
        write_folder(tmp_path / "ann/tiny", {"in/a": b""})
        write_file(tmp_path / "reports/b", b"")
        found = {(path.is_dir(), mode(path)) for path in tmp_path.rglob("*")}
        assert found == {(True, 0o2775), (False, 0o664)}
