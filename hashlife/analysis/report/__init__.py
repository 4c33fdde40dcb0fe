"""These modules turn what has been found into codes, counts, words and the results that users get."""
