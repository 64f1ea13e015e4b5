"""A nightly sync, as its guide describes it, by command."""

import re

import pytest

from gatepost.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def command(*arguments, status=0):
        monkeypatch.setattr("sys.argv", ["gatepost", "registry", *map(str, arguments), "--data", str(tmp_path)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert (stopped.value.code or 0) == status, printed.err
        return printed.out, " ".join(printed.err.split())

    return command


def test_a_file_is_previewed_applied_refused_forced_and_undone(run, tmp_path):
    file, hr = tmp_path / "hr.csv", ("--source", "hr", "--replace")
    file.write_text("plate,Cut-off\nAB12CDE,2099-01-31\nCD34EFG,2020-01-31\n")
    assert "--map Cut-off=USE" in run("import", file, *hr, status=1)[1]
    expect = re.search(r"--expect (\w+)", run("import", file, *hr, "--map", "Cut-off=valid_until", "--dry-run")[1])[1]
    run("import", file, *hr, "--map", "Cut-off=keep", "--expect", expect, status=1)
    applied, _ = run("import", file, *hr, "--map", "Cut-off=valid_until", "--expect", expect)
    assert applied == "2 added, 0 updated, 0 unchanged, 0 removed\n" and "Cut-off=valid_until" in run("sources")[0]
    before, _ = run("export")
    assert re.search(r"CD34EFG .* expired +deny: It ended on 2020-01-31\.", run("list")[0])

    file.write_text("plate,Cut-off\nCD34EFG,\n")
    changes, notes = run("import", file, *hr, "--dry-run")
    assert changes.splitlines()[1].split() == [
        "CD34EFG",
        "updated",
        "expiry",
        "removed",
        "valid_until",
        "2020-01-31",
        "-",
    ]
    assert "It needs --force" in notes and "over a tenth" in run("import", file, *hr, status=1)[1]
    for _ in range(2):  # The second night changes nothing, so it is not the one to undo.
        run("import", file, *hr, "--force")
    assert changes.startswith(run("history", 2)[0])
    assert "Undid import 2." in run("undo")[1] and run("export")[0] == before
