"""Every sentence for a person, and the terminal, Markdown, HTML and JSON forms of a result. Pure."""
