"""One codec per format. Each has `read(text, memory)`, and most have `write(record, memory)`."""
