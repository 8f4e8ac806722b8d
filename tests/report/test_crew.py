"""Further processes must not change a report, whatever becomes of them."""

import pickle
import subprocess
import sys
import time

import pytest
from made_runs import made_hits, unclustered

from tincry.core.jobs import Jobs
from tincry.report import crew, page, write_report

# In place of a member: it claims the piece `a`, and then dies or hangs.
CLAIMS = "import pickle, sys; (pickle.load(sys.stdin.buffer) / 'a').mkdir(); "


@pytest.fixture(scope="module")
def run():
    return unclustered(made_hits(40))


@pytest.fixture
def members(monkeypatch):
    """The processes that get started. Its `code`, if set, is run in their place."""

    class Members(list):
        code = None

    started, popen = Members(), subprocess.Popen

    def start(command, **options):
        started.append(popen([sys.executable, "-c", started.code] if started.code else command, **options))
        return started[-1]

    monkeypatch.delenv("TINCRY_ONE_PROCESS")
    monkeypatch.setattr(subprocess, "Popen", start)
    return started


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_member_writes_the_same_bytes_and_ends_with_the_main_process(run, members, tmp_path):
    with crew.standing_by(Jobs(2)) as own, crew.working_on(run, Jobs(2)):
        [member], pieces, shared = members, page.pieces_of(run), own._shared
        name = list(pieces)[-1]
        image = pieces[name](tmp_path / "alone")
        wait_for(shared / name / "shown.txt")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(page, "_save", lambda *_: pytest.fail("It was drawn here."))
            patch.setattr(own, "dismiss", lambda: None)
            write_report(run, tmp_path / "run", Jobs(2))
        # This is all that a member notices when the main process is killed.
        member.stdin.close()
        assert member.wait(60) == 0
        assert not shared.exists()
    for file in (f"figures/{name}.png", f"figures/{name}.pdf"):
        assert (tmp_path / "run" / file).read_bytes() == (tmp_path / "alone" / file).read_bytes()
    assert image in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "run" / "tables" / "results.xlsx").exists()


def test_what_a_crashed_member_had_claimed_is_done_here(run, members, tmp_path):
    members.code = CLAIMS + "sys.exit(1)"
    with crew.standing_by(Jobs(2)) as own:
        own.hand_over(run)
        wait_for(own._shared / "a")
        assert dict(own.write({"a": lambda _: "A", "b": lambda _: "B"}, tmp_path)) == {"a": "A", "b": "B"}


def test_ctrl_c_leaves_nothing_behind(run, members):
    members.code = CLAIMS + "import time; time.sleep(60)"
    with pytest.raises(KeyboardInterrupt), crew.standing_by(Jobs(2)) as own:
        own.hand_over(run)
        wait_for(own._shared / "a")
        raise KeyboardInterrupt
    assert members[0].poll() is not None
    assert not own._shared.exists()


def test_one_job_starts_no_process_and_a_huge_table_is_not_copied(run, members, monkeypatch):
    members.code = CLAIMS
    with crew.standing_by(Jobs(1)):
        assert not members
    monkeypatch.setattr(crew, "_MOST_COPIED_BYTES", 100)
    monkeypatch.setattr(pickle, "dump", lambda *_: pytest.fail("The run was copied."))
    with crew.standing_by(Jobs(2)) as own:
        own.hand_over(run)
        assert members[0].poll() is not None
