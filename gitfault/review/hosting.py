"""Finds the site that hosts a repository, and the addresses of its files and commits there."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

Hosting = Literal["github", "gitlab", "bitbucket", "bitbucket-server", "gitea"]


@dataclass(frozen=True, slots=True)
class LinkPatterns:
    """What follows the repository's address. `lines` follows `file`."""

    commit: str
    file: str
    lines: str


_PATTERNS: dict[Hosting, LinkPatterns] = {
    "github": LinkPatterns("/commit/{commit}", "/blob/{commit}/{path}", "#L{first}-L{last}"),
    "gitlab": LinkPatterns("/-/commit/{commit}", "/-/blob/{commit}/{path}", "#L{first}-{last}"),
    "bitbucket": LinkPatterns("/commits/{commit}", "/src/{commit}/{path}", "#lines-{first}:{last}"),
    "bitbucket-server": LinkPatterns("/commits/{commit}", "/browse/{path}?at={commit}", "#{first}-{last}"),
    "gitea": LinkPatterns("/commit/{commit}", "/src/commit/{commit}/{path}", "#L{first}-L{last}"),
}
_WORDS_IN_HOSTS: dict[str, Hosting] = {
    "github": "github",
    "ghe": "github",
    "gitlab": "gitlab",
    "bitbucket": "bitbucket-server",
    "gitea": "gitea",
    "forgejo": "gitea",
    "codeberg": "gitea",
}
_PUBLIC_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")
_BITBUCKET_SERVER_SSH_PORT = 7999
_SCP_FORM = re.compile(r"(?P<login>(?:[^/]*@)?[^/:@]+):(?!//)/?(?P<path>.*)")
_HOST = re.compile(r"[a-z0-9][a-z0-9._-]*")


@dataclass(frozen=True, slots=True)
class HostingSite:
    url: str  # of the repository's own page, without credentials
    hosting: Hosting

    @property
    def patterns(self) -> LinkPatterns:
        return _PATTERNS[self.hosting]

    @property
    def repository_name(self) -> str:
        return unquote(self.url.rpartition("/")[2])

    def commit_url(self, commit: str) -> str:
        return self.url + self.patterns.commit.format(commit=commit)

    def lines_url(self, commit: str, path: str, first: int, last: int) -> str:
        file = self.patterns.file.format(commit=commit, path=quote(path, errors="surrogateescape"))
        return self.url + file + self.patterns.lines.format(first=first, last=last)


def site_of_ci_job(environment: Mapping[str, str]) -> HostingSite | None:
    """Return the site whose CI runs us. It surely has the commit that is checked out, as a mere remote may not."""
    github = f"{environment.get('GITHUB_SERVER_URL', '')}/{environment.get('GITHUB_REPOSITORY', '')}"
    return _site_of(github, "github") or _site_of(environment.get("CI_PROJECT_URL", ""), "gitlab")


def hosting_site(remote_urls: Iterable[str], hosting: Hosting | None = None) -> HostingSite | None:
    """Return the site of the first remote that has one. Without `hosting`, the URL must show what kind it is."""
    return next(filter(None, (_site_of(url, hosting) for url in remote_urls)), None)


def _site_of(remote_url: str, hosting: Hosting | None) -> HostingSite | None:
    """Build the address from the host and the path alone, so that no user name, password or token can get into it."""
    if scp := _SCP_FORM.fullmatch(remote_url):
        remote_url = f"ssh://{scp['login']}/{scp['path']}"
    try:
        url = urlsplit(remote_url)
        host, port = url.hostname or "", url.port
    except ValueError:
        return None
    is_web = url.scheme in ("http", "https")
    folders = [unquote(folder) for folder in url.path.rstrip("/").removesuffix(".git").split("/") if folder]
    if not (is_web or url.scheme in ("ssh", "git", "git+ssh", "ssh+git")) or not _HOST.fullmatch(host):
        return None
    # An @ after the host means that a password holds a / or a #, and that what seems to be the host is a part of it.
    if len(folders) < 2 or "@" in url.path + url.query + url.fragment:
        return None

    host = host if is_web else _host_behind_ssh_alias(host)
    hosting = hosting or _recognise(host, port, url.username, folders)
    if hosting is None:
        return None
    if hosting == "bitbucket-server":
        folders = _bitbucket_server_folders(folders)
    origin = f"{url.scheme}://{host}{f':{port}' if port else ''}" if is_web else f"https://{host}"
    return HostingSite("/".join([origin, *(quote(folder, safe="", errors="replace") for folder in folders)]), hosting)


def _host_behind_ssh_alias(host: str) -> str:
    """Know ssh.github.com, and the aliases that people with two accounts use: github.com-work and github-work."""
    for public in _PUBLIC_HOSTS:
        name, _, ending = public.partition(".")
        if re.fullmatch(rf"(?:(?:alt)?ssh\.)?{name}(?:\.{ending})?(?:[-_][\w-]+)?", host):
            return public
    return host


def _recognise(host: str, port: int | None, user: str | None, folders: list[str]) -> Hosting | None:
    if host.removeprefix("www.") == "bitbucket.org":
        return "bitbucket"
    for word in re.findall("[a-z]+", host):
        if word in _WORDS_IN_HOSTS:
            return _WORDS_IN_HOSTS[word]
    if user == "gitlab-ci-token":  # GitLab's runners clone as this user.
        return "gitlab"
    if port == _BITBUCKET_SERVER_SSH_PORT or folders[-3:-2] == ["scm"]:
        return "bitbucket-server"
    return None


def _bitbucket_server_folders(folders: list[str]) -> list[str]:
    """A clone of [context/]scm/key/name is shown at [context/]projects/KEY/repos/name."""
    *context, key, name = folders
    owner = ["users", key[1:]] if key.startswith("~") else ["projects", key.upper()]
    return [*(folder for folder in context if folder != "scm"), *owner, "repos", name]
