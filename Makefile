# Each target installs what it needs, under .venv and .tools. Start with `make demo` or `make test`.
PYTHON ?= python3
PYTEST_ARGS ?=

BIN := .venv/bin
CONDA := .tools/conda/bin
NODE := .tools/js/node_modules/.bin
MANAGERS := .tools/managers
OPENAPI := .tools/openapi/api.github.com.json
WORKFLOWS := $(wildcard .github/workflows/*.yml examples/*.yml)
LINTERS := lint-style lint-types lint-imports lint-ci lint-skill
ACTIONS := action.yml host/action.yml triage/action.yml
# Tests run make themselves, which must not take itself for a part of this one.
PYTEST := env -u MAKEFLAGS -u MAKELEVEL -u MFLAGS $(BIN)/pytest --dist worksteal -ra
export PATH := $(CURDIR)/$(BIN):$(CURDIR)/$(CONDA):$(CURDIR)/$(NODE):$(PATH)

# uv is several times faster; pip knows a mirror that is set in its own configuration.
install = $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable $(1) \
	|| $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable $(1)

.PHONY: help demo test slow lint format e2e image dev tools constraints screenshot clean $(LINTERS)
.DELETE_ON_ERROR:

help: ## List the targets
	@sed -n 's/^\([a-z0-9]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-12s %s\n", $$1, $$2}'

demo: .venv/.runtime ## Bisect a small repository and show the comment
	@$(BIN)/firstbad demo

test: dev ## Run the tests; those that need a missing program are skipped
	$(PYTEST) --numprocesses auto --maxprocesses 8 --ignore tests/e2e -m "not slow" $(PYTEST_ARGS)

slow: dev ## Run the slow tests, which search whole projects
	$(PYTEST) --numprocesses auto --maxprocesses 8 --ignore tests/e2e -m slow $(PYTEST_ARGS)

lint: $(LINTERS) ## Run every linter

lint-style: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check

lint-types: dev
	$(BIN)/mypy

lint-imports: dev
	$(BIN)/lint-imports --no-logo

lint-ci: dev tools
	$(CONDA)/actionlint $(WORKFLOWS)
	$(BIN)/zizmor --offline --quiet --config .github/zizmor.yml $(WORKFLOWS) $(ACTIONS)
	$(BIN)/check-jsonschema --builtin-schema vendor.github-workflows $(WORKFLOWS)
	$(BIN)/check-jsonschema --builtin-schema vendor.github-actions $(ACTIONS)
	git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

lint-skill: export CLAUDE_CONFIG_DIR := $(CURDIR)/.tools/claude
lint-skill: export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC := 1
lint-skill: dev tools
	$(BIN)/agentskills validate skills/bisect
	for folder in . plugins/*; do $(NODE)/claude plugin validate --strict "$$folder" || exit; done

format: dev ## Format the code and apply safe fixes
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

e2e: dev $(CONDA)/act image ## Run the examples under act, and the image (Debian or Ubuntu, as root)
	$(PYTEST) --numprocesses 2 tests/e2e $(PYTEST_ARGS)

image: ## Build the Dockerfile with buildah
	scripts/apt-install.sh buildah mmdebstrap debian-archive-keyring iproute2
	tests/e2e/build-image.sh .tools/image

dev: .venv/.dev ## Install firstbad and the development tools in .venv

tools: $(CONDA)/act $(CONDA)/actionlint $(CONDA)/go $(CONDA)/cargo-nextest $(CONDA)/bats $(NODE)/claude $(OPENAPI) $(MANAGERS)/.installed ## Install the other linters, test runners and package managers (needs micromamba and npm)

constraints: $(BIN)/uv ## Pin every dependency at its newest version
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras pyproject.toml scripts/installer.in --output-file constraints.txt

screenshot: dev ## Remake docs/comment.png (needs Chromium)
	$(BIN)/python -m scripts.screenshot docs/comment.png

clean: ## Remove all that these targets installed
	rm -rf .venv .tools /dev/shm/firstbad-image

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "firstbad needs Python 3.11 or newer. Name one: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 2; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install,.)
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(call install,'.[dev]')
	@touch $@ .venv/.runtime

$(CONDA)/act $(CONDA)/actionlint $(CONDA)/go $(CONDA)/cargo-nextest $(CONDA)/bats:
	@command -v micromamba >/dev/null || { echo "$(@F) comes from conda-forge: install micromamba first."; exit 2; }
	micromamba $(if $(wildcard .tools/conda),install,create) --quiet --yes --prefix "$(CURDIR)/.tools/conda" \
		--override-channels --channel conda-forge act actionlint shellcheck go-nocgo cargo-nextest bats-core

$(NODE)/claude: scripts/node-tools.txt
	mkdir -p .tools/js
	xargs npm install --prefix .tools/js --no-audit --no-fund --no-package-lock --loglevel error <$<
	@touch $@

# Off the PATH, since both Yarns are called yarn. Poetry's own dependencies stay out of .venv.
$(MANAGERS)/.installed:
	$(PYTHON) -m venv $(MANAGERS)
	$(MANAGERS)/bin/pip install --quiet --disable-pip-version-check 'poetry==2.*'
	npm install --prefix $(MANAGERS) --no-audit --no-fund --no-package-lock --no-bin-links --loglevel error \
		pnpm@10 yarn@1 @yarnpkg/cli-dist@4
	@touch $@

# One file of a 400 MB package.
$(OPENAPI):
	mkdir -p $(@D)
	cd $(@D) && archive=$$(npm pack --loglevel error @octokit/openapi@24.0.0) \
		&& tar -xzf "$$archive" --strip-components 2 package/generated/$(@F) && rm "$$archive"
