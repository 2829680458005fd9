#!/usr/bin/env bash
# Builds the Dockerfile with buildah, as localhost/firstbad, with no Docker engine and no container registry.
# Usage: build-image.sh FOLDER. The images are kept in FOLDER, so a second build redoes only what changed.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
folder=$(cd "$1" && pwd)
base=$(sed -n 's/^FROM \([^ ]*\).*/\1/p' "$root/Dockerfile" | head -n 1)
export CONTAINERS_STORAGE_CONF=$folder/storage.conf BUILDAH_ISOLATION=chroot

use_driver() {
  printf '[storage]\ndriver="%s"\ngraphroot="%s"\nrunroot="%s"\n' "$1" "$folder/$1" "$folder/$1-run" \
    >"$CONTAINERS_STORAGE_CONF"
}

# Stands in for the official image: Debian with Python in /usr/local, and neither git nor a compiler.
make_base() {
  local mirror container
  # shellcheck disable=SC2016  # The dollar signs are apt's.
  mirror=$(apt-get indextargets --format '$(REPO_URI) $(RELEASE)' | awk '$2 == "bookworm" && !seen++ {print $1}')
  mmdebstrap --quiet --variant=apt --include=python3-venv,ca-certificates \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    bookworm "$folder/base.tar" ${mirror:+"$mirror"}
  container=$(buildah from scratch)
  buildah add --quiet "$container" "$folder/base.tar" /
  buildah run "$container" -- /usr/bin/python3 -m venv /usr/local
  buildah config --env PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin \
    --env LANG=C.UTF-8 "$container"
  buildah commit --quiet --rm "$container" "$base"
  rm "$folder/base.tar"
}

if [[ ! -f $CONTAINERS_STORAGE_CONF ]]; then
  use_driver overlay
  buildah images >/dev/null 2>&1 || use_driver vfs # Slower, but it works on any file system.
fi
buildah inspect --type image "$base" >/dev/null 2>&1 || make_base

# A machine behind a package mirror may trust a certificate that the image does not know.
certificates=${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}
buildah bud --quiet --pull-never --layers --tag firstbad \
  --volume "$certificates:/etc/ssl/certs/ca-certificates.crt:ro" "$root"
buildah rmi --prune >/dev/null 2>&1 || true
