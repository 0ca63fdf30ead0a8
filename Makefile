VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)

# The UI is bundled without Node; its packages serve the linters and the browser tests.
UI := $(dir $(wildcard dashboard/package.json))
UI_PACKAGES := $(UI:%=%node_modules/.package-lock.json)

.PHONY: help run test build lint promises bench chaos dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-8s %s\n", $$1, $$2 }' Makefile

run: build ## Run the center and the example on private servers; DEV passes flags
	@scripts/install.sh postgres redis
	@exec bin/taskcenter dev --sample lines.import=examples/budget/sample.csv $(DEV) -- bin/budget

test: $(UI_PACKAGES) ## Run all tests against real servers, with the race detector; PACKAGES narrows them
	@scripts/install.sh go cc postgres redis chromium minio-if-possible
	@go run -race ./internal/test/suite $(PACKAGES)

build: ## Build bin/taskcenter and bin/budget
	@scripts/install.sh go
	go build -ldflags '-X main.version=$(VERSION)' -o bin/ ./cmd/taskcenter ./examples/budget

lint: $(UI_PACKAGES) ## Run the linters and type checks
	scripts/golangci-lint.sh run ./...
	cd internal/test/bench && ../../../scripts/golangci-lint.sh run ./...
	$(if $(UI),cd $(UI)bundler && ../../scripts/golangci-lint.sh run ./...)
	$(if $(UI),cd $(UI) && npm run lint)

promises: ## Check the Go and REST APIs against the released baseline
	scripts/promises.sh

bench: ## Run the benchmarks; BENCH passes arguments
	@scripts/install.sh go postgres redis chromium
	@go run -C internal/test/bench . $(BENCH)

chaos: ## Run the long fault test
	@scripts/install.sh go postgres redis minio-if-possible
	TASKS_CHAOS=1 go test ./internal/test/chaos -run TestLong -count=1 -timeout 2h -v

dist: ## Build release archives and checksums in dist/
	@scripts/install.sh go
	scripts/dist.sh '$(VERSION)'

%/node_modules/.package-lock.json: %/package.json %/package-lock.json
	@scripts/install.sh node
	cd $* && npm ci --no-audit --no-fund
