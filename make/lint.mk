# The linters. `./setup.sh --lint` installs them.
.PHONY: lint lint-format lint-tidy lint-shell lint-python format

find_files = $(sort $(filter $(addprefix %.,$(1)),$(shell find include src kernels data examples packaging tests -type f)))
FORMATTED = $(call find_files,c h cpp cu cuh)
TYPED_PYTHON = $(filter src/%,$(call find_files,py))
WITH_LINTERS = PATH="$(abspath $(BUILD))/linters/bin:$$PATH"

lint: lint-format lint-shell lint-python lint-tidy

format:
	@clang-format -i $(FORMATTED)
	@$(WITH_LINTERS) ruff format --quiet --no-cache

lint-format:
	@clang-format --dry-run --Werror $(FORMATTED)

lint-shell:
	@shellcheck setup.sh .ci/run $(call find_files,sh)

lint-python:
	@$(WITH_LINTERS) ruff check --quiet --no-cache
	@$(WITH_LINTERS) ruff format --quiet --no-cache --diff
	@$(if $(TYPED_PYTHON),$(WITH_LINTERS) mypy --strict --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON))

# A target for each file, so that -j helps. src/gpu and the kernels are read as the stand-in compiles them.
# The static analyser is slow: it is kept for code that users run, on a quarter of its usual budget.
ANALYSER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=50000
TIDY_TARGETS := $(addprefix tidy/,$(call find_files,c cpp cu))
.PHONY: $(TIDY_TARGETS)
lint-tidy: $(TIDY_TARGETS)
$(TIDY_TARGETS): tidy/%:
	@clang-tidy --quiet $(if $(filter tests/%,$*),'--checks=-clang-analyzer-*') $* -- \
	    -fno-caret-diagnostics $(ANALYSER_BUDGET) $(PROJECT_CPPFLAGS) $(STANDIN_CPPFLAGS) -Itests \
	    $(if $(filter %.c,$*),$(PROJECT_CFLAGS),-x c++ $(STANDIN_CXXFLAGS)) \
	    $(if $(filter examples/%.cu,$*),-x cuda --cuda-host-only -nocudainc -nocudalib --cuda-path=/nonexistent \
	    -include launch_syntax.h)
