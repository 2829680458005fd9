"""The stand-in for shivammathur/setup-php, which needs root. PHP comes from this machine, Debian or conda-forge."""

import re
from functools import partial
from pathlib import Path

from firstbad.replay.toolchains.launchers import beside, on_path, write_launcher
from firstbad.replay.toolchains.setup_step import Provided, SetupStep
from firstbad.replay.toolchains.sudo import install_from_debian
from firstbad.replay.toolchains.tools import Installation, Tool, find_or_nearest, parse_identity
from firstbad.replay.toolchains.versions import NEWEST, dotted, version_range
from firstbad.report.reasons.toolchains import ToolProblem

FILES = (".php-version", "composer.json", "composer.lock")
# What the real action always installs, by Debian's names.
_USUAL = "php-cli php-curl php-intl php-mbstring php-mysql php-pgsql php-sqlite3 php-xml php-zip composer"
_DEBIAN_NAMES = {"pdo_dblib": "sybase", "pdo_firebird": "interbase"}
_INI = {
    "none": "",
    "production": "display_errors=Off\nlog_errors=On\nerror_reporting=E_ALL & ~E_DEPRECATED\nzend.assertions=-1",
    "development": "display_errors=On\nlog_errors=On\nerror_reporting=E_ALL\nzend.assertions=1",
}
_ALWAYS = "date.timezone=UTC\nmemory_limit=-1\nshort_open_tag=Off\ninclude_path=.:/usr/share/php"
_COMPOSER_ENV = {"COMPOSER_PROCESS_TIMEOUT": "0", "COMPOSER_NO_INTERACTION": "1", "COMPOSER_NO_AUDIT": "1"}
_NO_PACKAGE = ("composer", "none", "pecl", "phpize", "php-config")
# The package of each tool that is not named `tool/tool`.
_TOOLS = {
    "composer-normalize": "ergebnis/composer-normalize",
    "composer-require-checker": "maglnet/composer-require-checker",
    "composer-unused": "icanhazstring/composer-unused",
    "cs2pr": "staabm/annotate-pull-request-from-checkstyle",
    "flex": "symfony/flex",
    "parallel-lint": "php-parallel-lint/php-parallel-lint",
    "php-cs-fixer": "friendsofphp/php-cs-fixer",
    "phpcbf": "squizlabs/php_codesniffer",
    "phpcs": "squizlabs/php_codesniffer",
    "phplint": "overtrue/phplint",
    "phpunit-bridge": "symfony/phpunit-bridge",
    "phpunit-polyfills": "yoast/phpunit-polyfills",
    "pint": "laravel/pint",
    "psalm": "vimeo/psalm",
}
_PLUGINS = ("symfony/flex", "ergebnis/composer-normalize")  # Composer loads only those of its own home.


PHP = Tool(
    "PHP",
    ("php",),
    "php",
    ("-n", "-r", "echo 'php|', PHP_VERSION, '|', PHP_BINARY;"),
    partial(parse_identity, "php"),
    manager_folders=(".phpenv/versions/*", ".asdf/installs/php/*", ".local/share/mise/installs/php/*"),
    extras=("php >=8.5",),  # conda-forge's older builds lack mbstring, without which PHPUnit does not start.
    log_name="php",
)


def setup_php(step: SetupStep) -> Provided:
    asked = step.versions("php", "php-version", "php-version-file", *FILES)[0]
    if asked in ("nightly", "master"):
        raise ToolProblem.ONLY_ON_RUNNER.unobtainable(f"PHP {asked}")
    install_from_debian(step, *_USUAL.split())
    wanted = NEWEST if asked in ("", "highest") else version_range("PHP", asked.replace("lowest", "8.1"))
    php = find_or_nearest(step, PHP, wanted)
    cache = step.once("composer", lambda: step.shared_folder("composer"))
    home = Path(step.env.get("COMPOSER_HOME") or f"{step.env.get('HOME', step.run.state)}/.composer")
    env = _COMPOSER_ENV | {"COMPOSER_CACHE_DIR": str(cache), "COMPOSER_HOME": str(home)}
    env = {name: value for name, value in env.items() if name not in step.env}
    env["PHP_INI_SCAN_DIR"] = f":{_settings(step)}"  # The empty entry stands for PHP's own folder.
    programs = on_path(step, beside(php.program, "phpize", "php-config", "phpdbg"), env)
    folder = Path(programs.path[0])
    (folder / "php").symlink_to(php.program)
    if (composer := step.which("composer")) in (
        "/usr/bin/composer",
        "/bin/composer",
    ):  # It names Debian's PHP.
        write_launcher(folder / "composer", php.program, composer)
    provided = programs.then(Provided((str(home / "vendor/bin"),), {}, {"php-version": dotted(php.version)}))
    _add_extensions(step.after(provided), php)
    for tool in step.listed("tools"):
        provided = _add_tool(step.after(provided), tool).then(provided)
    return provided


def _settings(step: SetupStep) -> Path:
    xdebug = "coverage" if step.input("coverage").lower().startswith("xdebug") else "off"
    base = _INI.get(step.input("ini-file").removeprefix("php.ini-"), _INI["production"])
    given = re.findall(r"""(?:"[^"]*"|'[^']*'|[^,\n])+""", step.input("ini-values"))
    folder = step.private_folder("php-ini")
    with (folder / "firstbad.ini").open("x", encoding="utf-8") as file:
        print(base, _ALWAYS, f"xdebug.mode={xdebug}", *map(str.strip, given), sep="\n", file=file)
    return folder


def _add_extensions(step: SetupStep, php: Installation) -> None:
    """As with the real action, one that cannot be had does not fail the step."""
    coverage = re.findall(r"^(?:xdebug|pcov)", step.input("coverage").lower())
    named = (re.sub(r"^(?:php|ext)[-_]|-.*", "", name.lower()) for name in step.listed("extensions"))
    names = [name for name in (*named, *coverage) if re.fullmatch(r"\w+", name) and name != "none"]

    def missing() -> list[str]:
        loaded = step.execute("php", "-m").output.lower().split()
        return [name for name in names if name not in loaded]

    lacking = missing() if names else []
    if lacking and not php.prefix:
        for name in lacking:
            install_from_debian(step, f"php-{_DEBIAN_NAMES.get(name, name.removeprefix('pdo_'))}")
        lacking = missing()
    for name in lacking:
        step.go_without(f"ext-{name}")


def _add_tool(step: SetupStep, entry: str) -> Provided:
    name, _, version = entry.lower().partition(":")
    if name in _NO_PACKAGE:
        return Provided()
    package = name if "/" in name else _TOOLS.get(name, f"{name}/{name}")
    version = version.removeprefix("v").replace("latest", "")
    wanted = f"{package}:{version}{'.*' * bool(re.fullmatch(r'[0-9]+([.][0-9]+)?', version))}".rstrip(":")
    if package in _PLUGINS:
        step.execute("composer", "global", "config", "--no-plugins", f"allow-plugins.{package}", "true")
        if step.execute("composer", "global", "require", "--", wanted).code == 0:
            return Provided()
    elif folder := step.once(("composer", wanted), partial(_require, step, wanted)):
        return Provided((str(folder),))
    step.go_without(entry[:60])
    return Provided()


def _require(step: SetupStep, wanted: str) -> Path | None:
    folder = step.shared_folder("php-tool")
    ended = step.execute("composer", "require", "--no-plugins", "--", wanted, cwd=folder)
    return folder / "vendor/bin" if ended.code == 0 else None
