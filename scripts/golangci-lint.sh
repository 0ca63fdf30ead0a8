#!/usr/bin/env bash
# Runs the pinned golangci-lint, installing it first if it is not in the cache.
set -euo pipefail

version=2.12.2
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/taskcenter/golangci-lint-$version

if [[ ! -x $prefix/bin/golangci-lint ]]; then
  echo "golangci-lint $version is missing. Installing it in $prefix"
  rm -rf "$prefix"
  if ! command -v micromamba >/dev/null || ! micromamba create -q -y -p "$prefix" -c conda-forge "golangci-lint=$version"; then
    GOBIN=$prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
  fi
fi
# A cache shared with another checkout gives that one's paths, which no exclusion matches.
GOLANGCI_LINT_CACHE=$(cd "$(dirname "$0")/.." && pwd)/bin/.lint-cache
export GOLANGCI_LINT_CACHE
exec "$prefix/bin/golangci-lint" "$@"
