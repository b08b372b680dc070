"""How often `explain` has the right entry among its first three, from other programs' texts.

    python benchmarks/symptoms.py [--keep FOLDER] [NAME...]

One program is the trigger amid other work, in C, on the first release that has the bug. Another is
the entry's SYCL reproducer, if it has one. The survey reads neither. Each runs on Intel's binary,
and its text is taken in two forms: the command line with the plain output and a backtrace, and that
with the debug output too. A text in which the entry's kind of symptom does not show is left out.
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import evolve
from survey import Survey, kept_in

from l0lab.catalogue import entries
from l0lab.catalogue.observations import Kind, observations
from l0lab.reproducers.report import programs_of
from l0lab.symptoms.explanation import Explanation

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from reproducer_rig import amid_other_work, build, pasted

FORMS = {"plain": ["plain"], "with debug output": ["log", "debug", "plain"]}


def outward_kinds(name):
    return {each.kind for each in observations()[name].symptoms} - {Kind.FINDING}


def texts_of(name):
    """Return those of each program that fails, by its language."""
    entry, seen, texts = entries()[name], observations()[name], {}
    if "cpp" in seen.trials:
        with TemporaryDirectory() as folder:
            (source := Path(folder, "cpp.cpp")).write_text(programs_of(entry, {})["cpp"])
            texts["SYCL"] = pasted(build(source, entry.span.last), *seen.trials["cpp"].options)
    survey = Survey(entry, is_of_the_first=True)
    survey.case = evolve(survey.case, scenario=amid_other_work(survey.case.scenario))
    if in_c := survey.texts_in_c(seen.variables):
        line = " ".join(f"{each}={value}" for each, value in seen.variables.items())
        texts["C"] = in_c | {"plain": f"$ {line} ./app\n{in_c['plain']}"}
    return texts


def kept_texts_of(keep, name):
    return kept_in(keep, f"{name}.other", partial(texts_of, name))


def main(names, keep):
    names = [name for name in names if outward_kinds(name) and entries()[name].span]
    tried, right = Counter(), Counter()
    with ProcessPoolExecutor() as pool:
        for name, programs in zip(
            names, pool.map(partial(kept_texts_of, keep), names), strict=True
        ):
            for language, texts in programs.items():
                for form, parts in FORMS.items():
                    said = Explanation.of("".join(texts[part] for part in parts))
                    kinds = outward_kinds(name) & {each.kind for each in said.evidence.symptoms}
                    if not kinds:
                        continue
                    first = [fit.entry.name for fit in said.candidates[:3]]
                    row = min(each.value for each in kinds), form
                    tried[row] += 1
                    right[row] += name in first
                    if name not in first:
                        print(f"{name}, in {language}, {form}: {', '.join(first) or 'none'}")
    for kind in sorted({kind for kind, _ in tried}):
        print(
            kind,
            *(f"{form}: {right[kind, form]} of {tried[kind, form]}" for form in FORMS),
            sep="; ",
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(entries()))
    parser.add_argument("--keep", metavar="FOLDER")
    options = parser.parse_args()
    main(options.names, options.keep)
