title: Coactivated Features
author: the coactlib developers
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, build, dist, book/assignments/masters]

execute:
  execute_notebooks: "off"  # the tests run them, and compare every stored output

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

html:
  home_page_in_navbar: true

sphinx:
  local_extensions:
    tools.crossrefs: .
  config:
    extensions:  # in place of Jupyter Book's list, whose Thebe raises a script error
      - jupyter_book
      - myst_nb
      - sphinx.ext.autodoc
      - sphinx.ext.autosummary
      - sphinx.ext.napoleon
      - sphinx-mathjax-offline
      - sphinx_book_theme
      - sphinx_comments
      - sphinx_copybutton
      - sphinx_external_toc
      - tools.crossrefs
      - tools.equations
      - tools.publish
      - tools.punctuation
      - tools.subject_index
      - tools.terms
      - tools.search
    autodoc_typehints: none
    copybutton_prompt_text: '>>> |\.\.\.(?: |$)'  # of an example, copy only the code
    copybutton_prompt_is_regexp: true
    html_static_path: [book/_static]
    html_css_files: [book.css, [print.css, {media: print}]]
    html_js_files: [book.js, cues.js, place.js]
    myst_heading_anchors: 3
    napoleon_custom_sections: [[Attributes, params_style]]  # so that shapes are not links
    napoleon_use_param: false
    napoleon_use_rtype: false
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    nb_render_markdown_format: myst  # an output may hold tables and maths, as in JupyterLab
    templates_path: [book/_templates]
