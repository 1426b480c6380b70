"""The set-up that docs/lint.md gives, in the real Neovim."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support.files import REPOSITORY, commit, write
from support.linting import SKILL, skill

SESSION = """
vim.api.nvim_buf_set_lines(0, 2, 3, true, {"description: Caf\u00e9 notes go to #releases."})
local function rules() return vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0)) end
vim.wait(60000, function() return #rules() > 0 end)
local before = rules()
vim.api.nvim_win_set_cursor(0, {3, 0})
vim.lsp.buf.code_action({apply = true})
vim.wait(60000, function() return #rules() == 0 end)
io.stdout:write(vim.json.encode({before, vim.api.nvim_get_current_line(), #rules()}))
vim.cmd("qall!")
"""


@pytest.mark.external
def test_an_unsaved_fault_is_shown_and_repaired(project, tmp_path):
    setup = re.search(r"(?s)```lua\n(.*?)```", (REPOSITORY / "docs/lint.md").read_text())[1]
    write(tmp_path, {"init.lua": setup, "session.lua": SESSION})
    commit(write(project, {SKILL: skill()}))
    command = ["nvim", "--headless", "-n", "-u", tmp_path / "init.lua", SKILL, "-S", tmp_path / "session.lua"]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        command, env=os.environ | {"PATH": path}, capture_output=True, text=True, timeout=150, check=True
    )
    assert json.loads(done.stdout) == [["value-cut-by-comment"], 'description: "Caf\u00e9 notes go to #releases."', 0]
    assert (project / SKILL).read_text() == skill()
