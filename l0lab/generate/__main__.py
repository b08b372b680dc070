from pathlib import Path

from l0lab.generate.facades import FACADES
from l0lab.generate.manual import PAGES, REFERENCE, text_of
from l0lab.generate.stubs import stub_of, stub_path
from l0lab.reports.files import write_text


def _rewrite(path: Path, text: str) -> None:
    if not path.exists() or path.read_text("utf-8") != text:
        write_text(str(path), text)


for facade in FACADES:
    _rewrite(stub_path(facade), stub_of(facade))
for name in PAGES:
    _rewrite(REFERENCE / name, text_of(name))
