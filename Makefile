# Variables: ARGS goes to `ordeal verify`, JEPSEN to the checker's benchmark.
.PHONY: build agents cross dist example track-record test test-long test-kubernetes lint fuzz
.PHONY: verify verify-podman verify-mounted verify-dist
.PHONY: bench bench-check bench-scan bench-produce bench-start bench-suite bench-hunt nightly nightly-report screenshot
ORDEAL := bin/ordeal
FUZZTIME ?= 5m
# A clone may lie inside a repository whose go.work does not list it.
export GOWORK := off
COMMIT := $(shell git describe --always --dirty --abbrev=12 --exclude='*' 2>/dev/null)

# The agent that runs beside each node is built in, so that this binary needs no Go toolchain.
AGENT := clusters/internal/agent
AGENT_ARCHS ?= $(shell go env GOARCH)
build: agents
	CGO_ENABLED=0 go build -tags prebuilt_agent -ldflags='-X main.linkedCommit=$(COMMIT)' -o $(ORDEAL) ./cmd/ordeal

agents:
	@rm -rf $(AGENT)/prebuilt
	@for arch in $(AGENT_ARCHS); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch \
			go build -buildvcs=false -ldflags='-s -w' -o $(AGENT)/prebuilt/linux-$$arch ./$(AGENT)/program || exit; \
	done

# Builds and vets for the platforms on which the tests do not run. Nothing runs the result, so it is not
# optimised, and vet gets the same flags so that it compiles nothing again.
CROSS ?= darwin/arm64 darwin/amd64 linux/arm64
CROSS_FLAGS ?= -gcflags=all='-N -l -dwarf=false'
cross:
	@set -e; for platform in $(CROSS); do \
		echo "building and vetting $$platform"; \
		export CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/}; \
		go build $(CROSS_FLAGS) -ldflags='-s -w' ./cmd/ordeal ./$(AGENT)/program; \
		go vet $(CROSS_FLAGS) ./...; \
	done

# Writes the archives and their checksums into dist/, and the images into Docker. It publishes nothing.
# Without Docker, set DIST_FLAGS=--skip=docker.
dist:
	@COMMIT=$(COMMIT) .ci/dist $(DIST_FLAGS)

# The application that examples/enricher's scenarios test. Its image needs Docker.
example:
	CGO_ENABLED=0 go build -o bin/enricher ./examples/enricher
	CGO_ENABLED=0 GOOS=linux go build -o bin/example/enricher ./examples/enricher
	@if docker info >/dev/null 2>&1; then docker build -q -t ordeal-example/enricher -f examples/enricher/Dockerfile bin/example; fi

# Each service must break its claim on real Kafka, and its mended twin must keep it.
SERVICES := $(addprefix example-,payments totals connect gateway)
.PHONY: $(SERVICES)
$(SERVICES): example-%:
	@.ci/example $* $(ARGS)

# Each public bug must show on the version that has it, and not on its counterpart.
track-record: build
	$(ORDEAL) verify docs/track-record/*.yaml --cluster docker $(ARGS)
	$(ORDEAL) verify docs/track-record/*.yaml --cluster docker --fixed $(ARGS)

verify: build
	$(ORDEAL) verify $(ARGS)

# On real Kafka, with Podman, and from a container that has the daemon's socket mounted.
verify-podman:
	@.ci/podman $(ARGS)

verify-mounted:
	@.ci/mounted $(ARGS)

# Runs `ordeal verify` on real Kafka from the archive that `make dist` made, and after a `go install`.
verify-dist:
	@.ci/verify-dist $(ARGS)

test:
	@.ci/test

# For the night: all tests of the command under the race detector, with those that CI has no time for.
test-long:
	go test -count=1 -timeout 40m ./checker -histories 10000
	go test -count=1 -timeout 40m -tags long ./internal/usecase/audit/library -files 500
	go test -count=1 -timeout 20m ./internal/usecase/audit/springprobe -files 500
	go test -count=1 -timeout 30m -tags long ./internal/usecase/archive -run Browser
	go test -count=1 -timeout 20m -tags long ./nemesis -run ClocksDisks
	go test -count=1 -timeout 20m ./internal/usecase/scan -topics 2000
	go test -count=1 -timeout 60m -race -tags long ./cmd/ordeal

# Starts a local Kubernetes cluster, runs the command against it, and removes it. TEST_FLAGS go to `go test`.
test-kubernetes:
	@.ci/kubernetes test $(TEST_FLAGS)

# The linter's cache holds paths, so one that two clones share reports findings in the other's files.
lint:
	CGO_ENABLED=0 GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" golangci-lint run
	CGO_ENABLED=0 go vet ./...

fuzz:
	@set -e; for file in $$(grep -rl --exclude-dir=bin --include='*_test.go' '^func Fuzz' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s $$(dirname $$file); \
		done; \
	done

# The release that the benchmarks compare with, built from this clone's history.
BASELINE_COMMIT ?= 16e8242
BASELINE_SOURCE := bin/baseline-$(BASELINE_COMMIT)
BASELINE := $(BASELINE_SOURCE)/bin/ordeal
$(BASELINE):
	mkdir -p $(BASELINE_SOURCE)
	git archive -o $(BASELINE_SOURCE).tar $(BASELINE_COMMIT)
	tar -xf $(BASELINE_SOURCE).tar -C $(BASELINE_SOURCE) && rm $(BASELINE_SOURCE).tar
	GOFLAGS="$$GOFLAGS -buildvcs=false" $(MAKE) -C $(BASELINE_SOURCE) build

# Each part runs alone too, and no two at once. All need Docker, Java and Maven, but for check and hunt.
bench:
	@$(MAKE) -s -j1 bench-suite bench-start bench-hunt bench-produce bench-check bench-scan

bench-suite: build $(BASELINE)
	go run ./internal/usecase/bench -ordeal $(ORDEAL) -baseline $(BASELINE) -measure suite -cluster docker $(BENCH_FLAGS)
	go run ./internal/usecase/bench -ordeal $(ORDEAL) -baseline $(BASELINE) -measure suite -cluster embedded $(BENCH_FLAGS)

bench-start: build
	go run ./clusters/internal/bench -ordeal $(ORDEAL)

bench-hunt: build $(BASELINE)
	go run ./internal/usecase/bench -ordeal $(ORDEAL) -baseline $(BASELINE) -measure hunt -cluster embedded $(BENCH_FLAGS)

bench-produce:
	go run ./workloads/internal/bench -cluster embedded
	go run ./workloads/internal/bench -cluster docker

bench-check: build $(BASELINE)
	go run ./checker/internal/bench -ordeal $(ORDEAL) -baseline $(BASELINE) -jepsen "$(JEPSEN)"

# Needs jq, Java and Maven, and no Docker.
bench-scan: build
	go run ./internal/usecase/scan/bench -ordeal $(ORDEAL) $(SCAN_FLAGS)

# One shard of one night. All shards of a night need the same NIGHT, which is also their seed.
# ATTEMPT gives a shard that is run again a folder of its own.
NIGHTS ?= ordeal-runs/nights
NIGHT ?= $(shell date -u +%Y%m%d)
SHARD ?= 1/1
NIGHTLY ?= --suite full --cluster docker --kafka 3.9,4.0,4.3,4.4
nightly: build
	$(ORDEAL) verify $(NIGHTLY) --seed $(NIGHT) --shard $(SHARD) \
		--out "$(NIGHTS)/$(NIGHT)/shard-$(subst /,-of-,$(SHARD))$(if $(ATTEMPT),-attempt-$(ATTEMPT))"

# Merges the night's shards, and compares them with the nights before. It fails if the night did,
# with the reports written.
nightly-report: build
	@test -d "$(NIGHTS)/$(NIGHT)" || { echo "no shard of night $(NIGHT) is in $(NIGHTS)" >&2; exit 1; }
	$(ORDEAL) report "$(NIGHTS)"

# Needs Docker and Chromium.
screenshot: build
	@set -e; dir=$$(mktemp -d); trap 'rm -rf "$$dir"' EXIT; \
	$(ORDEAL) run acks-1-failover --cluster docker --seed 7 --out "$$dir" || test $$? = 1; \
	chromium --headless --no-sandbox --hide-scrollbars --window-size=1060,1010 --screenshot=docs/report.png "file://$$dir/report.html"
