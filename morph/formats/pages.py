"""The templates of HTML pages, in which users' text stays text."""

import jinja2


def template(package: str) -> jinja2.Template:
    """The `page.html` of `package`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html")
