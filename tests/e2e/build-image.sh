#!/usr/bin/env bash
# Builds the Dockerfile with buildah, as localhost/firstbad, with no Docker engine and no container registry.
# Usage: build-image.sh FOLDER. FOLDER/storage.conf says where the images are kept: in memory when there is room,
# else in FOLDER. A second build redoes only what changed.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
base=$(sed -n 's/^FROM \([^ ]*\).*/\1/p' "$root/Dockerfile" | head -n 1)
export CONTAINERS_STORAGE_CONF=$folder/storage.conf BUILDAH_ISOLATION=chroot

# A build writes and deletes tens of thousands of files, which takes minutes on a slow disk.
storage=$folder
in_memory=/dev/shm/firstbad-image
if [[ $(stat --file-system --format %T "$folder") != tmpfs ]] \
  && (($(df --output=avail /dev/shm | tail -n 1) > 8000000)) \
  && ! findmnt -no OPTIONS /dev/shm | grep -q noexec \
  && mkdir -p "$in_memory" && [[ -O $in_memory && ! -L $in_memory ]]; then
  storage=$in_memory
fi
export TMPDIR=$storage/tmp # buildah stages each layer there.
mkdir -p "$TMPDIR"

use_driver() {
  printf '[storage]\ndriver="%s"\ngraphroot="%s"\nrunroot="%s"\n' "$1" "$storage/$1" "$storage/$1-run" \
    >"$CONTAINERS_STORAGE_CONF"
}

# Stands in for the official image: Debian with Python in /usr/local, and neither git nor a compiler.
make_base() {
  local mirror container files
  # shellcheck disable=SC2016  # The dollar signs are apt's.
  mirror=$(apt-get indextargets --format '$(REPO_URI) $(ORIGIN) $(LABEL)' \
    | awk '$2 == "Debian" && $3 == "Debian" && !seen++ {print $1}')
  container=$(buildah from scratch)
  files=$(buildah mount "$container")
  # Straight into the container: an archive would be written once and read once more.
  env -u TMPDIR mmdebstrap --quiet --variant=apt --format=directory --include=python3-venv,ca-certificates \
    --aptopt='Acquire::Languages "none"' --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/man/*/*' \
    "${base##*-}" "$files" ${mirror:+"$mirror"}
  # As in the official image, apt keeps no downloads.
  echo 'DPkg::Post-Invoke { "rm -f /var/cache/apt/archives/*.deb"; };
Dir::Cache::pkgcache ""; Dir::Cache::srcpkgcache "";' >"$files/etc/apt/apt.conf.d/docker-clean"
  chroot "$files" /usr/bin/env -u TMPDIR /usr/bin/python3 -m venv /usr/local
  buildah config --env PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env LANG=C.UTF-8 "$container"
  buildah commit --quiet --rm "$container" "$base"
}

use_driver overlay
buildah images >/dev/null 2>&1 || use_driver vfs # Slower, but it works on any file system.
buildah inspect --type image "$base" >/dev/null 2>&1 || make_base

# A machine behind a package mirror may trust a certificate that the image does not know.
certificates=${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}
buildah bud --quiet --pull-never --layers --tag firstbad \
  --volume "$certificates:/etc/ssl/certs/ca-certificates.crt:ro" "$root"
buildah rmi --prune >/dev/null 2>&1 || true
buildah images --format 'The image takes {{.Size}}.' localhost/firstbad
