# Variables: ARGS goes to `ordeal verify`, JEPSEN to the checker's benchmark.
.PHONY: build verify test lint fuzz bench nightly screenshot
ORDEAL := bin/ordeal
FUZZTIME ?= 5m

build:
	CGO_ENABLED=0 go build -o $(ORDEAL) ./cmd/ordeal
ifneq ($(shell go env GOOS),linux)
# The containers run this same program, so they need a Linux build of it.
	CGO_ENABLED=0 GOOS=linux go build -o bin/linux_$(shell go env GOARCH)/ordeal ./cmd/ordeal
endif

verify: build
	$(ORDEAL) verify $(ARGS)

test:
	@.ci/test

lint:
	golangci-lint run
	go vet ./...

fuzz:
	@set -e; for file in $$(grep -rl --include='*_test.go' '^func Fuzz' .); do \
		for target in $$(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' $$file); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$(dirname $$file); \
		done; \
	done

# The last two need Docker, Java and Maven.
bench: build
	go run ./checker/internal/bench -ordeal $(ORDEAL) -jepsen "$(JEPSEN)"
	go run ./workloads/internal/bench -cluster embedded
	go run ./workloads/internal/bench -cluster docker
	go run ./clusters/internal/bench -ordeal $(ORDEAL)
