"""The programs of GitHub's Ubuntu runners that jobs call without installing them, and where we get each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ProgramSource:
    programs: tuple[str, ...]
    debian: tuple[str, ...]  # Packages for the container action.
    conda: str  # For anywhere else. Only packages that work without being activated.


# The programs, their Debian packages, and their package on conda-forge.
_TABLE = """
7z 7za                              | 7zip                          | p7zip
aclocal automake                    | automake                      |
ansible ansible-playbook            | ansible                       |
ant                                 | ant                           |
aria2c                              | aria2                         | aria2
autoconf autoheader autoreconf      | autoconf automake libtool     |
bc                                  | bc                            | bc
bison yacc                          | bison                         | bison
brotli                              | brotli                        | brotli
bundle gem irb rake ruby            | ruby ruby-dev ruby-bundler    |
bzip2 bunzip2                       | bzip2                         | bzip2
certutil                            | libnss3-tools                 |
clang clang++                       | clang libclang-rt-dev         |
clang-17 clang++-17                 | clang-17 libclang-rt-17-dev   |
clang-18 clang++-18                 | clang-18 libclang-rt-18-dev   |
clang-format-17                     | clang-format-17               |
clang-format-18                     | clang-format-18               |
clang-tidy-18                       | clang-tidy-18                 |
clang-format                        | clang-format                  | clang-format
clang-tidy                          | clang-tidy                    |
composer                            | composer                      |
cpio                                | cpio                          |
curl                                | curl                          | curl
dbus-run-session dbus-daemon        | dbus                          |
dig nslookup                        | bind9-dnsutils                |
envsubst gettext msgfmt xgettext    | gettext                       | gettext
fakeroot                            | fakeroot                      |
file                                | file                          |
flex lex                            | flex                          | flex
gawk                                | gawk                          | gawk
gcc-12 g++-12                       | gcc-12 g++-12                 |
gcc-13 g++-13                       | gcc-13 g++-13                 |
gcc-14 g++-14                       | gcc-14 g++-14                 |
getfacl setfacl                     | acl                           |
gfortran                            | gfortran                      |
gh                                  | gh                            | gh
gpg gpg2 gpgconf                    | gnupg2                        | gnupg
helm                                |                               | kubernetes-helm
hexdump column                      | bsdextrautils                 |
hg                                  | mercurial                     | mercurial
ifconfig netstat                    | net-tools                     |
ip ss                               | iproute2                      |
killall fuser                       | psmisc                        |
kubectl                             |                               | kubernetes-client
kustomize                           |                               | kustomize
less                                | less                          | less
libtoolize                          | libtool                       |
lsb_release                         | lsb-release                   |
lsof                                | lsof                          | lsof
lz4                                 | lz4                           | lz4-c
m4                                  | m4                            | m4
make                                | make                          | make
makeinfo                            | texinfo                       |
mediainfo                           | mediainfo                     |
mysql mysqladmin mysqldump          | mariadb-client-compat         |
mysql_config                        | default-libmysqlclient-dev    |
nc netcat                           | netcat-openbsd                |
ninja                               | ninja-build                   | ninja
parallel                            | parallel                      | parallel
patch                               | patch                         | patch
patchelf                            | patchelf                      | patchelf
pg_config                           | libpq-dev                     |
php                                 | php-cli php-curl php-mbstring php-xml |
pigz                                | pigz                          | pigz
ping                                | iputils-ping                  |
psql pg_isready pg_dump pg_restore createdb dropdb createuser | postgresql-client | postgresql
pwsh                                |                               | powershell
rpm rpmbuild                        | rpm                           |
rsync                               | rsync                         | rsync
shellcheck                          | shellcheck                    | shellcheck
sqlite3                             | sqlite3                       | sqlite
sshpass                             | sshpass                       |
swig                                | swig                          | swig
tclsh wish                          | tk tcl                        |
telnet                              | telnet                        |
time                                | time                          |
tree                                | tree                          | tree
unzip                               | unzip                         | unzip
upx                                 | upx-ucl                       |
uuidgen                             | uuid-runtime                  |
wget                                | wget                          | wget
xvfb-run Xvfb                       | xvfb xauth                    |
xxd                                 | xxd                           |
xz unxz                             | xz-utils                      | xz
yamllint                            | yamllint                      | yamllint
yq                                  |                               | go-yq
zip                                 | zip                           | zip
zstd unzstd                         | zstd                          | zstd
"""
_ROWS = ([tuple(cell.split()) for cell in row.split("|")] for row in _TABLE.strip().splitlines())
SOURCES = {
    name: ProgramSource(programs, debian, "".join(conda))
    for programs, debian, conda in _ROWS
    for name in programs
}
# These need root, a daemon or the runner's own installation.
_HOST_ONLY = """
aws az buildah cabal chromedriver chromium chromium-browser
docker firefox gcloud geckodriver ghc ghcup google-chrome julia kind kotlinc minikube nginx packer
podman pulumi skopeo snap stack swift systemctl vcpkg
"""
HOST_ONLY = frozenset(_HOST_ONLY.split())
