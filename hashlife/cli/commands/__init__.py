"""Each module holds the verb of its name.

`hashlife --help` imports them all. So a verb imports the rest of the product inside its function, when it runs.
"""
