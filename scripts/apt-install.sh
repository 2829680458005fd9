#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing.
set -euo pipefail

missing=()
for package in "$@"; do
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0
if ! command -v apt-get >/dev/null || ((EUID != 0)); then
  echo "This needs root on Debian or Ubuntu, to install: ${missing[*]}" >&2
  exit 2
fi

export DEBIAN_FRONTEND=noninteractive
apt-get update --quiet=2 || true # One dead source should not stop an install from the others.
apt-get install --quiet=2 --yes --no-install-recommends --option Dpkg::Use-Pty=0 \
  --option Dpkg::Options::=--force-unsafe-io "${missing[@]}" >/dev/null
