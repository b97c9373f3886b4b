"""Run the `sh` and `python` examples of a page of the manual; `bash` and `py` ones can't run."""

import re
import shlex
import shutil

BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def run_examples(page, root, folder, monkeypatch, cli):
    """Run them in `folder`, beside copies of the examples and recipes; return how many ran."""
    for part in ("examples", "recipes"):
        shutil.copytree(root / part, folder / part)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("BNSPKID_VOICE_MODEL", "builtin")
    names, blocks = {"__name__": "example"}, BLOCK.findall(page.read_text("utf-8"))
    for language, code in blocks:
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in filter(None, code.replace("\\\n", "").splitlines()):
            program, *arguments = shlex.split(line, comments=True)
            assert program == "bnspkid"
            status, _, complaint = cli(*arguments)
            assert status == 0, f"{line}\n{complaint}"
    return len(blocks)
