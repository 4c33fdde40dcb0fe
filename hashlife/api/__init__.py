"""These are the public functions that load patterns and ask about them. They lie above `Pattern`, and take or return
it.
"""
