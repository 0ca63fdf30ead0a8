#!/usr/bin/env bash
# Installs those of the named programs that are missing, announcing each first.
# Usage: install.sh [go|cc|node|postgres|redis|chromium|libreoffice|nginx|minio|minio-if-possible]...
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/taskcenter
apt_updated=

has() { command -v "$1" >/dev/null; }

fail() {
  echo "$*" >&2
  exit 1
}

has_go() { has go; }
has_cc() { has cc || has gcc; }
has_node() { has node && has npm; }
has_chromium() { has chromium; }
has_libreoffice() { has soffice; }
has_nginx() { has nginx || has /usr/sbin/nginx; }
has_minio() { has minio || [[ -x $cache/minio/bin/minio ]]; }
has_redis() { has redis-server && [[ $(redis-server --version) =~ v=([0-9]+) ]] && ((BASH_REMATCH[1] >= 7)); }

# internal/devstack looks in the same places.
has_postgres() {
  local server
  for server in postgres /usr/lib/postgresql/*/bin/postgres /usr/pgsql-*/bin/postgres \
    {/opt/homebrew,/usr/local}/opt/postgresql*/bin/postgres; do
    if has "$server" && [[ $("$server" --version) =~ \)\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 15)); then
      return 0
    fi
  done
  return 1
}

apt_install() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  if [[ -z $apt_updated ]]; then
    # One broken source need not stop an install from the others.
    "${apt[@]}" update || true
    apt_updated=1
  fi
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# need NAME DESCRIPTION APT_PACKAGES BREW_ARGUMENTS
need() {
  local name=$1 description=$2 apt brew
  "has_$name" && return
  read -ra apt <<<"$3"
  read -ra brew <<<"$4"
  if has apt-get && { ((EUID == 0)) || has sudo; }; then
    echo "$description is missing. Installing it: apt-get install $3"
    apt_install "${apt[@]}" || true
  elif has brew; then
    echo "$description is missing. Installing it: brew install $4"
    brew install "${brew[@]}" || true
  fi
  "has_$name" || fail "Please install $description (apt: $3; Homebrew: $4), and try again."
}

install_minio() {
  has_minio && return
  has micromamba || return 1
  echo "MinIO is missing. Installing conda-forge's minio-server in $cache/minio"
  rm -rf "$cache/minio"
  micromamba create -q -y -p "$cache/minio" -c conda-forge minio-server && has_minio
}

for program in "$@"; do
  case $program in
    go) has_go || fail "Please install Go 1.26 or later (https://go.dev/doc/install), and try again." ;;
    cc) need cc "gcc (for the race detector)" "gcc libc6-dev" gcc ;;
    node) need node "Node.js with npm" "nodejs npm" node ;;
    postgres) need postgres "PostgreSQL 15 or later" postgresql postgresql@17 ;;
    redis) need redis "Redis 7 or later" redis-server redis ;;
    chromium) need chromium Chromium chromium "--cask chromium" ;;
    libreoffice) need libreoffice LibreOffice libreoffice-calc "--cask libreoffice" ;;
    nginx) need nginx nginx nginx-light nginx ;;
    minio) install_minio || fail "Please put minio on PATH, or install micromamba, and try again." ;;
    minio-if-possible)
      install_minio || echo "MinIO is not on PATH and micromamba could not install it: the S3 tests use gofakes3, in process."
      ;;
    *) fail "install.sh does not know $program" ;;
  esac
done
