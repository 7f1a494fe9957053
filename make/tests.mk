# The test programs, and the targets that run them. See docs/internals/testing.md.
.PHONY: test test-gpu test-gpu-sanitize test-sanitize test-unit test-programs unit-programs standin-programs

# A distribution's pytest belongs to its own Python, which need not be the first on the path.
TEST_PYTHON ?= $(shell for python in python3 /usr/bin/python3; do \
    $$python -c 'import pytest' 2>/dev/null && break; done; echo $$python)
PYTEST = MANYGREP_BUILD=$(abspath $(BUILD)) $(TEST_PYTHON) -B -m pytest $(PYTEST_ARGS) \
    $(shell $(TEST_PYTHON) -c 'import xdist; print("--numprocesses=auto")' 2>/dev/null)
TESTS ?= tests

UNIT_NAMES := $(basename $(notdir $(wildcard tests/unit/*.c)))
SUPPORT_OBJECTS := $(call objects,$(wildcard tests/support/*.c))
$(BUILD)/objects/tests/%.o $(BUILD)/standin/objects/tests/%.o: private PROJECT_CPPFLAGS += -Itests

$(BUILD)/standin/manygrep: $(call objects,$(CLI_SOURCES)) $(STANDIN_OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

# Archives, so that a test program holds only the parts that it calls.
$(BUILD)/tests/product.a: $(SUPPORT_OBJECTS) $(call objects,$(API_SOURCES)) $(CORE_OBJECTS)
$(BUILD)/standin/tests/product.a: $(SUPPORT_OBJECTS) $(call objects,$(API_SOURCES)) $(STANDIN_OBJECTS)
$(BUILD)/tests/product.a $(BUILD)/standin/tests/product.a:
	@mkdir -p $(@D)
	@rm -f $@
	@$(AR) qcs $@ $^

UNIT_PROGRAMS := $(UNIT_NAMES:%=$(BUILD)/tests/%)
STANDIN_UNIT_PROGRAMS := $(UNIT_NAMES:%=$(BUILD)/standin/tests/%)

$(UNIT_PROGRAMS): $(BUILD)/tests/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/tests/product.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(CUDA_LIBS) $(PROJECT_LIBS) $(LDLIBS)

$(STANDIN_UNIT_PROGRAMS): $(BUILD)/standin/tests/%: $(BUILD)/objects/tests/unit/%.o \
    $(BUILD)/standin/tests/product.a
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

# The stand-in's own tests.
STANDIN_SELF_TEST := $(BUILD)/standin/tests/standin
$(STANDIN_SELF_TEST): $(call standin_objects,tests/unit/standin.cpp) $(STANDIN_RUNTIME) \
    $(call objects,tests/support/check.c src/base/status.c)
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ -pthread $(LDLIBS)

unit-programs: $(UNIT_PROGRAMS)
standin-programs: $(BUILD)/standin/manygrep $(STANDIN_UNIT_PROGRAMS) $(STANDIN_SELF_TEST)
test-programs: all unit-programs

test: test-programs standin-programs
	@$(PYTEST) $(TESTS)

test-unit: unit-programs $(STANDIN_UNIT_PROGRAMS) $(STANDIN_SELF_TEST)
	@$(PYTEST) tests/test_unit.py

# Time on a GPU machine is dear, so these build on every core unless -j is given.
MAKE_ON_ALL_CORES = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
NEED_NVCC = $(if $(NVCC),,$(error the GPU tests need nvcc: install the CUDA toolkit, or name it in NVCC))

test-gpu:
	+@$(NEED_NVCC)$(MAKE_ON_ALL_CORES) test-programs
	@$(PYTEST) --gpu $(TESTS)

test-gpu-sanitize:
	+@$(NEED_NVCC)$(MAKE_ON_ALL_CORES) $(BUILD)/manygrep unit-programs
	@PATH="$$PATH:$(CUDA_ROOT)/bin:$(CUDA_ROOT)/compute-sanitizer" $(PYTEST) --gpu --compute-sanitizer \
	    tests/test_unit.py

SANITIZERS ?= address,undefined
SANITIZE_FLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=$(SANITIZERS) -fno-sanitize-recover=all
comma := ,
MAKE_SANITIZED = $(MAKE) --no-print-directory NVCC= BUILD=$(BUILD)/$(subst $(comma),-,$(SANITIZERS)) \
    CFLAGS='$(SANITIZE_FLAGS)' CXXFLAGS='$(SANITIZE_FLAGS)'

test-sanitize:
	+@MANYGREP_TEST_EFFORT=$${MANYGREP_TEST_EFFORT:-25} $(MAKE_SANITIZED) test-unit
