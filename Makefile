# Variables: ARGS goes to `ordeal verify`, JEPSEN to the checker's benchmark.
.PHONY: build example track-record verify test test-long lint fuzz bench nightly nightly-report screenshot
ORDEAL := bin/ordeal
FUZZTIME ?= 5m

# The agent that runs beside each node is built in, so that this binary needs no Go toolchain.
AGENT := clusters/internal/agent
AGENT_ARCHS ?= $(shell go env GOARCH)
build:
	@rm -rf $(AGENT)/prebuilt
	@for arch in $(AGENT_ARCHS); do \
		CGO_ENABLED=0 GOOS=linux GOARCH=$$arch \
			go build -ldflags='-s -w' -o $(AGENT)/prebuilt/linux-$$arch ./$(AGENT)/program || exit; \
	done
	CGO_ENABLED=0 go build -tags prebuilt_agent -o $(ORDEAL) ./cmd/ordeal

# The application that examples/enricher's scenarios test. Its image needs Docker.
example:
	CGO_ENABLED=0 go build -o bin/enricher ./examples/enricher
	CGO_ENABLED=0 GOOS=linux go build -o bin/example/enricher ./examples/enricher
	@if docker info >/dev/null 2>&1; then docker build -q -t ordeal-example/enricher -f examples/enricher/Dockerfile bin/example; fi

# Each public bug must show on the version that has it, and not on its counterpart.
track-record: build
	$(ORDEAL) verify docs/track-record/*.yaml --cluster docker $(ARGS)
	$(ORDEAL) verify docs/track-record/*.yaml --cluster docker --fixed $(ARGS)

verify: build
	$(ORDEAL) verify $(ARGS)

test:
	@.ci/test

# For the night: all tests of the command under the race detector, with those that CI has no time for.
test-long:
	go test -count=1 -timeout 40m -race -tags long ./cmd/ordeal

lint:
	CGO_ENABLED=0 golangci-lint run
	CGO_ENABLED=0 go vet ./...

fuzz:
	@set -e; for file in $$(grep -rl --include='*_test.go' '^func Fuzz' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 1s $$(dirname $$file); \
		done; \
	done

# The last two need Docker, Java and Maven.
bench: build
	go run ./checker/internal/bench -ordeal $(ORDEAL) -jepsen "$(JEPSEN)"
	go run ./workloads/internal/bench -cluster embedded
	go run ./workloads/internal/bench -cluster docker
	go run ./clusters/internal/bench -ordeal $(ORDEAL)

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
