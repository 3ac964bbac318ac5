"""Installs into this environment with uv, from wherever pip would: install_with_uv.py ARGUMENT...

uv reads none of pip's settings, so they are translated. With one that cannot be, this exits with 1 and
`./run` uses pip. It runs before anything is installed, so it needs only the standard library.
"""

import ast
import os
import subprocess
import sys
from pathlib import Path

UV = "uv==0.13.15"
# Variables, since an address may hold a password that a command line would show to every user.
VARIABLES = {
    "index-url": ("UV_DEFAULT_INDEX",),
    "extra-index-url": ("UV_EXTRA_INDEX_URL",),
    "find-links": ("UV_FIND_LINKS",),
    "trusted-host": ("UV_INSECURE_HOST",),
    "constraint": ("UV_CONSTRAINT",),
    "cert": ("SSL_CERT_FILE",),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("HTTPS_PROXY", "HTTP_PROXY"),
    "timeout": ("UV_HTTP_TIMEOUT",),
    "default-timeout": ("UV_HTTP_TIMEOUT",),
}
HARMLESS = {
    *("disable-pip-version-check", "progress-bar", "quiet", "verbose", "no-color", "no-input", "retries"),
    *("cache-dir", "no-cache-dir", "root-user-action", "break-system-packages", "require-virtualenv"),
}
SECTIONS = ("global", "install", ":env:")
"""A later one overrides an earlier."""


def uv_variables(pip_config: str) -> dict[str, str]:
    """Translates the output of `pip config list`. Raises KeyError for a setting that uv would ignore."""
    listed = dict(line.split("=", 1) for line in pip_config.splitlines())
    # As pip does: the best match of all the indexes, checked against the system's certificates.
    variables = {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_NATIVE_TLS": "1"}
    for section in SECTIONS:
        for key, value in listed.items():
            where, _, name = key.partition(".")
            if where == section and name not in HARMLESS:
                joined = ("," if name == "find-links" else " ").join(ast.literal_eval(value).split())
                variables |= dict.fromkeys(VARIABLES[name], joined)
    return variables


def main(arguments: list[str]) -> int:
    pip, uv = [sys.executable, "-m", "pip"], Path(sys.executable).with_name("uv")
    try:
        variables = uv_variables(subprocess.check_output([*pip, "config", "list"], text=True))
    except KeyError as setting:
        print(f"uv cannot follow pip's setting {setting}.", file=sys.stderr)
        return 1
    if not uv.exists() and subprocess.call([*pip, "install", "--quiet", "--only-binary", ":all:", UV]):
        return 1
    command = [str(uv), "pip", "install", "--no-config", "--python", sys.executable, *arguments]
    return subprocess.call(command, env=os.environ | variables)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
