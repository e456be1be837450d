.DEFAULT_GOAL := help
.PHONY: help build run test lint test-telegram-api

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/nod
	@go build -o bin/nod ./cmd/nod

run: build ## Build nod and start it in this terminal
	@exec bin/nod serve

test: ## Run the tests; RACE=1 adds the race detector
	go test $(if $(filter 1,$(RACE)),-race )./...

lint: ## Run golangci-lint v2
	golangci-lint run ./...

test-telegram-api: ## Test against a third party's Bot API server; needs npm
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	npm install --prefix "$$dir" --ignore-scripts --no-audit --no-fund --loglevel=error telegram-test-api@4.2.1 && \
	NOD_TEST_TELEGRAM_API="$$dir" go test -count=1 -run TestThirdPartyBotAPI ./e2e
