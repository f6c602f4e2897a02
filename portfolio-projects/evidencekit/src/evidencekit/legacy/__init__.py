"""Released names that nothing here uses any more. No product code imports this package.

They are reached by their released import paths, with a `DeprecationWarning`, and they keep working.
"""


class StandsForItsBase(type):
    """For a released class that differs from today's only in its constructor: today's objects are instances of it."""

    def __instancecheck__(cls, instance: object) -> bool:
        """Ask the base class, unless this is someone's subclass of ours."""
        if cls.__module__.startswith(__name__):
            return isinstance(instance, cls.__mro__[1])
        return super().__instancecheck__(instance)
