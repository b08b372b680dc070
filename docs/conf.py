"""The settings of `make site`."""

project = html_title = "l0sim"
root_doc = "contents"
extensions = ["myst_parser"]
myst_heading_anchors = 3
smartquotes = False  # They would make a dash of an option's two hyphens.
html_theme = "furo"
html_show_copyright = False
