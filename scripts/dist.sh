#!/usr/bin/env bash
# Builds an archive for each of PLATFORMS in dist/, and their checksums.
# Usage: dist.sh VERSION
set -euo pipefail
cd "$(dirname "$0")/.."

version=${1:?there is no version; run make dist VERSION=v1.2.3}
rm -rf dist
for platform in ${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64}; do
  name=taskcenter_${version#v}_${platform/\//_}
  echo "dist/$name.tar.gz"
  mkdir -p "dist/$name/example"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
    go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/" ./cmd/taskcenter ./examples/budget
  mv "dist/$name/budget" "dist/$name/example/"
  cp examples/budget/*.csv "dist/$name/example/"
  cp LICENSE README.md "dist/$name/"
  tar -C dist -czf "dist/$name.tar.gz" "$name"
  rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then
  sha256sum -- *.tar.gz >SHA256SUMS
else
  shasum -a 256 -- *.tar.gz >SHA256SUMS
fi
