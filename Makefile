.PHONY: build demo test test-browser test-race test-services lint bench dist

LINTER := github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2

# The linter caches findings by content but with absolute paths. A cache that checkouts
# share replays another checkout's paths, and then misses the nolint comments in this one.
export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache

# Property tests draw the same cases on every run. RAPID_SEED=0 draws new ones.
export RAPID_SEED ?= 1

# nomsgpack leaves out a codec of gin's that no route uses.
build:
	go build -trimpath -tags nomsgpack -ldflags='-s -w' -o bin/seglift ./cmd/seglift

demo: build
	bin/seglift demo

test:
	go test ./...

test-browser:
	go test -tags browser -v -count 1 -timeout 20m ./handlers/pages/journeys

test-race:
	go test -race -timeout 40m ./...

test-services:
	scripts/test-services

lint:
	go run $(LINTER) run
	go vet -tags browser,services ./...
	GOARCH=arm64 go vet ./cluster/...

bench:
	go test -p 1 -run '^$$' -bench . -benchmem -timeout 60m ./...

dist: build
	rm -rf dist && mkdir -p dist/seglift
	cp -R bin/seglift README.md CHANGELOG.md docs dist/seglift/
	scripts/third-party-notices bin/seglift >dist/seglift/THIRD-PARTY-NOTICES.txt
	tar -C dist -czf dist/seglift-$$(go env GOOS)-$$(go env GOARCH).tar.gz seglift
	rm -r dist/seglift
