"""The manual's pages, their code blocks, and a shell that follows a page as a reader would."""

import os
import re
import shutil
import subprocess

from cli_rig import ROOT

PAGES = ["README.md", *sorted(str(path.relative_to(ROOT)) for path in ROOT.glob("docs/**/*.md"))]


def text(page):
    return (ROOT / page).read_text("utf-8")


def all_blocks(page):
    return re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", text(page))


def blocks(page, language):
    return [code for each, code in all_blocks(page) if each == language]


def shows(shown, printed):
    """Whether those lines were printed. `...` is any text, or alone on a line any lines."""
    lines = (
        r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line).replace(r"\.\.\.", ".*") + "\n"
        for line in shown.splitlines()
    )
    return re.search("(?m)^" + "".join(lines), printed) is not None


def copy_of_the_checkout(folder):
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "site", "dist")
    return shutil.copytree(ROOT, folder, ignore=leftovers)


def follow(page, folder, **variables):
    """Run a page's commands in one shell, check what it shows of them, and return their output.

    Every command must succeed, but one whose block is shown to draw an error.
    """
    commands, shown = [], {}
    for language, code in all_blocks(page):
        assert language in ("sh", "text", "cpp"), f"nothing checks this block:\n{code}"
        if language == "sh":
            commands.append(code)
        elif language == "text":
            shown[len(commands) - 1] = code
    script = "trap 'echo \"failed with $?\"' ERR\n" + "".join(f"echo @@@\n{c}" for c in commands)
    shell = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "MAKE"))}
    run = subprocess.run(
        ["bash", "-c", f"exec 2>&1\n{script}"],
        cwd=folder,
        env=shell | variables,
        stdout=subprocess.PIPE,
        text=True,
        timeout=1200,
    )
    outputs = run.stdout.split("@@@\n")[1:]
    for number, (command, printed) in enumerate(zip(commands, outputs, strict=True)):
        lines, context = shown.get(number, ""), f"{command}\n{printed}"
        statuses = ["1"] if re.search("(?m)^error ", lines) else []
        assert re.findall(r"(?m)^failed with (\d+)$", printed) == statuses, context
        assert shows(lines, printed), context
    return outputs
