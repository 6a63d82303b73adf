"""`typomine --install-completion`."""

import os
from pathlib import Path

import click

from typomine.errors import TypomineError

# For each shell, the file that it reads at start, from the home folder, and the line that loads the completion.
_START_FILES = {
    "bash": (".bashrc", "source '{}'"),
    "zsh": (".zshrc", "(( $+functions[compdef] )) || {{ autoload -Uz compinit; compinit; }}; source '{}'"),
    "fish": (".config/fish/conf.d/typomine.fish", "source '{}'"),
    "powershell": (f"{'Documents/PowerShell' if os.name == 'nt' else '.config/powershell'}/profile.ps1", ". '{}'"),
}


def _install(context: click.Context, _: click.Parameter, shell: str | None) -> None:
    if shell is None or context.resilient_parsing:
        return
    import platformdirs
    from click.shell_completion import get_completion_class

    shell = shell or Path(os.environ.get("SHELL", "powershell")).name
    shell = "powershell" if shell == "pwsh" else shell
    if shell not in _START_FILES or not (completion := get_completion_class(shell)):
        raise TypomineError(f"there is no completion for {shell}; name one of {', '.join(_START_FILES)}")
    folder = platformdirs.user_data_path("typomine", appauthor=False, ensure_exists=True)
    script = folder / f"completion.{'ps1' if shell == 'powershell' else shell}"
    script.write_text(completion(context.command, {}, "typomine", "_TYPOMINE_COMPLETE").source(), "utf-8")

    name, template = _START_FILES[shell]
    quote = "''" if shell == "powershell" else r"'\''"
    start_file, line = Path.home() / name, os.fsencode(template.format(str(script).replace("'", quote)))
    start_file.parent.mkdir(parents=True, exist_ok=True)
    with start_file.open("a+b") as file:
        file.seek(0)
        if line not in file.read():
            file.write(b"\n%b\n" % line)
    click.echo(f"{start_file} now loads typomine's completion. It works in new shells.")
    context.exit()


install_completion = click.option(
    "--install-completion",
    metavar="[SHELL]",
    is_flag=False,
    flag_value="",
    expose_value=False,
    is_eager=True,
    callback=_install,
    help="Set up completion for bash, zsh, fish or powershell; by default, for your login shell.",
)
