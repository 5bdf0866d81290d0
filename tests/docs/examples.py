"""Checks the examples and links of README.md and docs/. Usage: examples.py GPUCL LIBRARY COMPILER [FLAG...]

Each page is followed from top to bottom in an empty folder. What happens to a block depends on its fence:

    c        with main(), is compiled and run; without, must be an excerpt of a file in the tree
    python   is run, with the build's package
    output   must be what the program above it printed
    js       is saved, if its first line is `// NAME.js`
    console  each `$ ` line is run, and must print the lines under it

In what is printed, `...` stands for any text.
"""
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GPUCL, LIBRARY, *COMPILER = sys.argv[1:]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(GPUCL).parent}:{os.environ['PATH']}",
               "PYTHONPATH": str(Path(GPUCL).parent / "python")}


class Mismatch(Exception):
    pass


def run(command, folder, must_succeed=True):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if must_succeed and done.returncode != 0:
        raise Mismatch(f"{command} failed:\n{done.stdout}")
    return done.stdout


def compare(printed, shown):
    if not re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed.strip(), re.S):
        raise Mismatch(f"it shows\n{shown}but this is printed:\n{printed}")


def check_program(code, folder):
    (folder / "example.c").write_text(code)
    build = [*COMPILER, "-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", "example.c"]
    if "<gpucl/mpi.h>" in code:
        return run([*build, "-c"], folder) if any("mpi" in flag for flag in COMPILER) else ""
    run([*build, LIBRARY, "-pthread", "-ldl", "-lm", "-o", "example"], folder)
    return run(["./example"], folder)


def check_excerpt(code):
    sources = (path for top in ("include", "lib", "samples", "tests", "tools", "bench")
               for path in (ROOT / top).rglob("*.[ch]"))
    if not any("".join(code.split()) in "".join(path.read_text().split()) for path in sources):
        raise Mismatch("it has no main(), and is no excerpt of a source file")


def check_session(text, folder):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        compare(run(["sh", "-c", command], folder, must_succeed="error: " not in shown), shown)


def page_problems(page, folder):
    text, printed = page.read_text(), ""
    fences = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
    for block in fences.finditer(text):
        kind, body = block.groups()
        try:
            if kind == "c" and "int main" in body:
                printed = check_program(body, folder)
            elif kind == "c":
                check_excerpt(body)
            elif kind == "python":
                printed = run([sys.executable, "-c", body], folder)
            elif kind == "output":
                compare(printed, body)
            elif kind == "js" and (name := re.match(r"// ([\w-]+\.js)\b", body)):
                (folder / name[1]).write_text(body)
            elif kind == "console":
                check_session(body, folder)
        except Mismatch as problem:
            line = text.count("\n", 0, block.start()) + 1
            yield f"{page}:{line}: {problem}"

    prose = re.sub(r"`[^`]*`", "", fences.sub("", text))
    for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
        if not (page.parent / target).exists():
            yield f"{page}: the link to {target} leads nowhere"


def main():
    problems = []
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        with tempfile.TemporaryDirectory() as folder:
            problems += page_problems(page, Path(folder))
    print("\n".join(problems))
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
