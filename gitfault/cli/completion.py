"""Completes commands, options and their values in a shell, from the commands' own definitions."""

from gitfault.cli import catalog
from gitfault.cli.help import describe

# Git's completion calls a function named after the subcommand. Where we offer nothing, it offers refs or files.
_SCRIPTS = {
    "bash": """\
_git_fault() {
    local first=$((${__git_cmd_idx:-1} + 1)) offered
    offered=$(git-fault completion bash -- "${words[@]:first:cword-first}" "$cur" 2>/dev/null)
    if [ -n "$offered" ]; then
        __gitcomp_nl "$offered" "" "${cur#--*=}"
    elif [[ $cur != -* && $prev =~ ^(@COMMANDS@|--at|--since)$ ]]; then
        __git_complete_revlist
    fi
}
""",
    "zsh": """\
_git-fault() {
    local -a offered=(${(f)"$(git-fault completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#offered )); then
        compset -P '--*='
        compadd -a offered
    else
        _alternative 'commits::__git_commit_ranges' 'files::_files'
    fi
}
zstyle ':completion:*:*:git:*' user-commands fault:'@PURPOSE@'
""",
    "fish": """\
function __git_fault_offers
    set -l words (commandline -opc)
    set -l first (math (contains -i -- fault $words) + 1)
    git-fault completion fish -- $words[$first..] (commandline -ct | string collect -a)
end
complete -c git -n __fish_use_subcommand -a fault -d '@PURPOSE@'
complete -c git -n '__fish_seen_subcommand_from fault' -a '(__git_fault_offers)'
""",
}


def script(shell: str) -> str:
    commands = map(describe, catalog.COMMANDS)
    taking_commits = (each.name for each in commands if "RANGE" in each.usage or "COMMIT" in each.usage)
    return _SCRIPTS[shell].replace("@COMMANDS@", "|".join(taking_commits)).replace("@PURPOSE@", catalog.PURPOSE)


def offers(typed: list[str]) -> list[str]:
    """Return the words that the last of `typed` may be the start of."""
    *before, start = typed
    option, _, value = start.partition("=")
    if start.startswith("--") and "=" in start:
        before, start = [*before, option], value
    return [word for word in _candidates(before, wants_option=start.startswith("-")) if word.startswith(start)]


def _candidates(before: list[str], *, wants_option: bool) -> list[str]:
    if before in ([], ["help"]):
        return [*catalog.COMMANDS, "help"]
    if before[0] not in catalog.COMMANDS or "--" in before:
        return []
    command = describe(*before)
    if command.subcommands:
        return [*command.subcommands]
    if wants_option:
        return [*(flag for option in command.options for flag in option.flags if flag.startswith("--")), "--help"]
    options = [option for option in command.options if before[-1] in option.flags]
    return [choice for parameter in options or command.arguments for choice in parameter.choices]
