"""Results laid out for people: in the terminal, Markdown, LaTeX and HTML."""
