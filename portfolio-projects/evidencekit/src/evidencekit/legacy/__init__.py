"""Released names that nothing here uses any more. No product code imports this package.

They are reached by their released import paths, with a `DeprecationWarning`, and they keep working.
"""
