C_FILES = $(shell find bindings/python include lib modules examples test -name '*.[ch]' -o -name '*.[ch]pp')
SHELL_FILES = .ci/run man/completion/paimonmaint.bash $(shell find examples modules test tools -name '*.sh')
TYPED_PYTHON = $(shell find examples man tools $(wildcard bindings) -name '*.py')
FILES ?= $(filter %.c %.cpp,$(C_FILES))
TIDY_RUNS := $(addprefix tidy/,$(filter %.c %.cpp,$(FILES)))

.PHONY: format lint check-api abi-baseline tidy $(TIDY_RUNS)
format: $(VENV_STAMP)
	@clang-format -i $(C_FILES)
	@$(PYTHON) -m ruff format --quiet --no-cache .

tidy: $(TIDY_RUNS)
$(TIDY_RUNS): tidy/%:
	@clang-tidy --quiet $* -- -fno-caret-diagnostics \
		$(if $(filter %.cpp,$*),$(TIDY_CXXFLAGS),$(TEST_FLAGS) $(CLI_CFLAGS))

$(filter tidy/lib/catalog/fluss_%,$(TIDY_RUNS)): $(FLUSS_MESSAGES)

TIDY_CXXFLAGS = -std=c++17 -Iinclude -Iexamples/engine -Itest
tidy/modules/%: TIDY_CXXFLAGS = $(ARROW_FLAGS)
$(filter tidy/modules/%,$(TIDY_RUNS)): $(ARROW_FOUND)

check-api: $(SHARED_LIB) $(STATIC_LIB)
	CC='$(CC)' CXX='$(CXX)' tools/check_api.sh $(SHARED_LIB) $(STATIC_LIB)
	tools/abi.sh check $(SHARED_LIB)

abi-baseline:
	tools/abi.sh renew

lint: tidy check-api $(VENV_STAMP)
	clang-format --dry-run --Werror $(C_FILES)
	$(PYTHON) -m ruff format --check --no-cache .
	$(PYTHON) -m ruff check --no-cache .
	$(if $(TYPED_PYTHON),$(PYTHON) -m mypy --strict --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON))
	shellcheck $(SHELL_FILES)
	tools/check_layers.sh
