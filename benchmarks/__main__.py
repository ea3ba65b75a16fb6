"""`python -m benchmarks [NAME...]` runs the named benchmarks, or all of them."""

import ast
import compileall
import sys
from pathlib import Path

from benchmarks.measure import ROOT, run


def is_benchmark(path: Path) -> bool:
    body = ast.parse(path.read_text(encoding="utf-8")).body
    return any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in body)


def run_benchmarks(names: list[str]) -> int:
    known = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if is_benchmark(path))
    if unknown := set(names) - set(known):
        sys.exit(f"No benchmark is named {', '.join(sorted(unknown))}. Choose from {known}.")
    # An installed package has its bytecode, and so must a checkout that is timed.
    for folder in ("service", "migrations"):
        compileall.compile_dir(ROOT / folder, quiet=1)
    failed = []
    for name in names or known:
        print(f"\n# {name}\n", flush=True)
        if run(f"from benchmarks.{name} import main; main()"):
            failed.append(name)
    if failed:
        print(f"\nFailed: {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(run_benchmarks(sys.argv[1:]))
