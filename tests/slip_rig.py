"""Plants a slip in one of l0sim's own functions."""

from adapter.defects.blocking_copy_left_in_batch import stays_open_until_full

IN_A_DEFECT = stays_open_until_full
MISSPELT = "args[0].sise"


def slipping(function, statement):
    """Return code that runs `statement`, and passes for that of `function`."""
    names, real = {}, function.__code__
    exec(compile(f"def slip(*args, **options): {statement}", real.co_filename, "exec"), names)
    return names["slip"].__code__.replace(co_name=real.co_name, co_qualname=real.co_qualname)


def plant_for_good():
    """For a process that ends with the test."""
    IN_A_DEFECT.__code__ = slipping(IN_A_DEFECT, MISSPELT)
