"""`./run` installs with uv, from where pip's settings say."""

import runpy

import pytest

from tests.support.samples import ROOT

uv_variables = runpy.run_path(str(ROOT / "requirements/install_with_uv.py"))["uv_variables"]


def test_pips_settings_reach_uv_with_pips_own_order_of_precedence():
    variables = uv_variables(
        ":env:.index-url='https://me:pass=word@mirror.example/simple'\n"
        "download.index-url='https://downloads.example/simple'\n"
        "global.index-url='https://old.example/simple'\n"
        "global.find-links='\\n/srv/wheels\\n/srv/more'\n"
        "global.progress-bar='off'\n"
        "install.trusted-host='mirror.example other.example'\n"
    )

    assert variables["UV_DEFAULT_INDEX"] == "https://me:pass=word@mirror.example/simple"
    assert variables["UV_FIND_LINKS"] == "/srv/wheels,/srv/more"
    assert variables["UV_INSECURE_HOST"] == "mirror.example other.example"


@pytest.mark.parametrize("setting", ["no-index", "require-hashes", "only-binary"])
def test_a_setting_that_uv_would_ignore_leaves_the_work_to_pip(setting):
    with pytest.raises(KeyError, match=setting):
        uv_variables(f"global.{setting}='true'")
