"""Fills in the templates of pages, texts and programs."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_template(package: str, name: str, **values: object) -> str:
    """Fill in a template of that package. In HTML, a value is escaped unless marked as safe."""
    templates = Environment(
        loader=PackageLoader(package, "."),
        autoescape=".html" in name,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(name).render(**values)
