"""Each format has a module with its `read` and `write`. `headings`, `runs` and `text_rows` hold what they share."""
