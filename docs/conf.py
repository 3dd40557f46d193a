"""Sphinx settings. `python -m tools.site` builds with the repository's root as the source."""

project = "k-nearest neighbours"
author = "the knnlib project"
language = "en"

extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_design", "tools.site"]
root_doc = "docs/index"
include_patterns = ["docs/*.md", "notebooks/*.ipynb", "data/README.md", "README.md", "CHANGELOG.md"]
exclude_patterns = [".*", "_build"]

myst_enable_extensions = ["amsmath", "colon_fence", "deflist", "dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"

smartquotes_action = "D"  # dashes only: the docstrings quote values that readers will copy
default_role = "code"
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    # Inherit knnlib's own methods, and stop at scikit-learn's classes.
    "inherited-members": "BaseEstimator,ClassifierMixin,OneToOneFeatureMixin,OutlierMixin,"
    "RegressorMixin,TransformerMixin,_MetadataRequester,_SetOutputMixin",
    "exclude-members": "set_fit_request,set_predict_request,set_score_request",
}
napoleon_use_ivar = True
strip_signature_backslash = True  # or `classes_` would lose its underscore
autodoc_preserve_defaults = True
autodoc_typehints = "none"
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_title = "k-nearest neighbours"
html_static_path = ["_static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_theme_options = {
    "home_page_in_toc": True,
    "navbar_persistent": [],
    "use_download_button": False,
    "use_fullscreen_button": False,
    "footer_content_items": [],
}
