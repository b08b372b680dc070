"""Pages that need no other file and run no script."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_template(package: str, name: str, **values: object) -> str:
    """Fill in a template of that package. Every value is escaped unless it is marked as safe."""
    templates = Environment(
        loader=PackageLoader(package, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template(name).render(**values)
