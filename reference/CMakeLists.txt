# The portable references.
