from importlib import import_module

from audit.base.moved import MOVED


def test_each_old_path_is_the_module_that_replaced_it():
    assert [old for old, new in MOVED.items() if import_module(old) is not import_module(new)] == []
