#!/usr/bin/env bash
# Fails where the Go API or the REST API breaks the recorded baseline.
# With "record", makes the current ones the baseline; do that at each release.
set -euo pipefail
cd "$(dirname "$0")/.."

baseline=internal/test/promises/baseline
packages=(tasks worker worker/enqueue worker/taskstest api dashboard db)
module=$(go list -m)
# -trimpath keeps the checkout's path out of the baseline.
apidiff() { GOFLAGS="${GOFLAGS:-} ${trim:-}" go run golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5 "$@"; }
oasdiff() { go run github.com/oasdiff/oasdiff@v1.39.0 "$@"; }

if [[ ${1:-} == record ]]; then
  mkdir -p $baseline
  cp api/openapi.yaml $baseline/
  for package in "${packages[@]}"; do
    trim=-trimpath apidiff -w "$baseline/${package##*/}.export" "$module/$package"
  done
  exit
fi

status=0
for package in "${packages[@]}"; do
  breaks=$(apidiff -incompatible "$baseline/${package##*/}.export" "$module/$package")
  if [[ -n $breaks ]]; then
    printf '%s breaks its baseline:\n%s\n' "$package" "$breaks"
    status=1
  fi
done
oasdiff breaking --fail-on ERR --err-ignore internal/test/promises/accepted-changes.txt $baseline/openapi.yaml api/openapi.yaml || status=1
exit $status
