"""A wrong and a right example of each rule. `loading.py` says how to write one."""

from l0lab.examples.loading import examples_of, rules_with_examples
from l0lab.examples.rendering import examples_as_markdown, examples_as_text

__all__ = ["examples_as_markdown", "examples_as_text", "examples_of", "rules_with_examples"]
