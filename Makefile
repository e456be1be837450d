.DEFAULT_GOAL := help
.PHONY: help build install dist run demo test chaos fuzz lint test-telegram-api test-slack-api test-mcp test-python bench-mcp test-agents bench bench-hook

help: ## Show this list
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-20s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# The shell works out the version, so that a tag's name is never read as code. VERSION overrides it.
version = $${VERSION:-$$(test -e .git && git describe --tags --match 'v[0-9]*' --always --dirty 2>/dev/null || echo devel)}
build_flags = -trimpath -ldflags "-s -w -X main.version=$(version)"

build: ## Build bin/nod
	@CGO_ENABLED=0 go build $(build_flags) -o bin/nod ./cmd/nod

install: ## Install nod into Go's bin folder, or into GOBIN
	@CGO_ENABLED=0 go install $(build_flags) ./cmd/nod
	@nod=$$(go list -f '{{.Target}}' ./cmd/nod) && echo "Installed $$nod" && \
	{ test "$$(command -v nod)" -ef "$$nod" || echo "To run it as nod, put $${nod%/*} first in your PATH."; }

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
dist: ## Pack archives and their checksums into dist/; PLATFORMS=linux/arm64 picks some
	@deploy/dist.sh "$(version)" $(PLATFORMS)

run: build ## Build nod and start it in this terminal, with this clone's nod.yaml if it has one
	@exec bin/nod serve $(if $(wildcard nod.yaml),--config .)

demo: build ## Take a tour in this terminal; needs no key or token
	@exec bin/nod demo

test: ## Run the tests; RACE=1 adds the race detector
	go test $(if $(filter 1,$(RACE)),-race )./...

CALLS ?= 10000
SEED ?= 0
AT_ONCE ?= 64
chaos: ## Check three replicas on Redis under faults; needs redis-server. CALLS=700 SEED=1 is a short run, CLUSTER=1 on a Cluster
	go test $(if $(filter 1,$(RACE)),-race )./e2e/chaos -count=1 -v -timeout 0 -run TestChaos -calls $(CALLS) -seed $(SEED) -at-once $(AT_ONCE) $(if $(CLUSTER),-cluster)

# Go fuzzes one target at a time. The budget is a count, because Go 1.26 can fail a sound target as its time runs out.
FUZZ_INPUTS ?= 5000
fuzz: ## Fuzz every target briefly; FUZZ_INPUTS=1000000 goes on for longer
	@set -e; targets=$$(grep -rEo --include='*_test.go' '^func Fuzz[A-Za-z0-9_]*' . | sed 's|/[^/]*:func |:|'); \
	for target in $$targets; do \
		echo "$$target with $(FUZZ_INPUTS) inputs"; \
		out=$$(go test -run '^$$' -fuzz "^$${target#*:}\$$" -fuzztime $(FUZZ_INPUTS)x -fuzzminimizetime 10x "$${target%:*}" 2>&1) || { echo "$$out"; exit 1; }; \
	done

lint: ## Run golangci-lint; .ci/run names its version
	golangci-lint run ./...

test-telegram-api: ## Test against a third party's Bot API server; needs npm
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	npm install --prefix "$$dir" --ignore-scripts --no-audit --no-fund --loglevel=error telegram-test-api@4.2.1 && \
	NOD_TEST_TELEGRAM_API="$$dir" go test -count=1 -run TestThirdPartyBotAPI ./e2e

# The version must be exact: later ones under that name are an unrelated package.
test-slack-api: ## Test against a third party's emulator of Slack; needs npm
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	npm install --prefix "$$dir" --ignore-scripts --no-audit --no-fund --loglevel=error emulate@0.12.2 && \
	NOD_TEST_SLACK_EMULATOR="$$dir" go test -count=1 -run TestThirdPartyEmulator ./surfaces/slack

# Starts a recipe that has the tools in $$dir/bin. A list of requirements follows it.
python_tools = dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && python3 -m venv "$$dir" && \
	export NOD_TEST_BINARY="$$PWD/bin/nod" PYTHONPYCACHEPREFIX="$$dir/cache" MYPY_CACHE_DIR="$$dir/cache" && \
	"$$dir/bin/pip" install --quiet --disable-pip-version-check --no-compile -r

test-mcp: build ## Test nod mcp and the chat agent against third parties' servers and client; needs npm and Python 3.10
	@$(python_tools) e2e/mcp/requirements.txt && \
	npm install --prefix "$$dir" --ignore-scripts --no-audit --no-fund --loglevel=error \
		@modelcontextprotocol/server-everything@2026.8.31 @modelcontextprotocol/server-filesystem@2026.8.31 && \
	"$$dir/bin/mypy" --strict e2e/mcp clients/python/tests/nod_server.py && \
	NOD_TEST_NPM="$$dir" "$$dir/bin/pytest" -q -c clients/python/pyproject.toml e2e/mcp && \
	NOD_TEST_MCP_FILESYSTEM="$$dir" go test -count=1 -run TestAgentOnThirdPartyServer ./e2e

test-python: build ## Test the Python package with LangChain, deepagents and the OpenAI Agents SDK; needs Python 3.11
	@$(python_tools) clients/python/tests/requirements.txt ./clients/python && cd clients/python && \
	"$$dir/bin/mypy" src tests && "$$dir/bin/pytest" -q

test-agents: ## Gate real coding agents, offline; needs Linux, npm, tmux and Python 3.12. AGENTS=claude picks some
	@e2e/agents/run.sh $(AGENTS)

bench: ## Measure speed and memory against baselines; needs redis-server and Python 3.10. BENCH=Calls picks some
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
	python3 -m venv "$$dir" && "$$dir/bin/pip" install --quiet --disable-pip-version-check -r e2e/bench/requirements.txt && \
	NOD_BENCH_PYTHON="$$dir/bin/python" go test -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 30m ./e2e/bench

bench-mcp: ## Time a trusted read through nod mcp against a direct one
	@go test -run '^$$' -bench MCP -benchtime 1x ./e2e/bench

bench-hook: ## Time the hook against cc-safety-net; needs Linux and npm
	@e2e/agents/run.sh bench
