"""This package reads pattern files into quadtrees and writes them back, in numpy alone. Rules stay text here.

`reading.read` takes one pattern through these stages:

1. `text` unpacks and decodes the bytes.
2. `rule_sections` cuts out any rule files.
3. `finding` finds where the pattern begins among the talk and the `markup`, and which format it is in.
4. That format's module in `formats` turns it into a `record.Record`, whose cells are a quadtree from `tree`.

For a text that may hold many patterns, `layout` first tells whether it does, and `lists` or `logs` cuts it into the
texts of single patterns. `archive` does the same for zip files. `writing` lists the formats that can be written.
"""
