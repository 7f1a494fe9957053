# The Python package, laid out in $(BUILD)/python so that it can be imported from there. See docs/python.md.
.PHONY: python python-package wheel

# `./setup.sh --tests` makes this environment, with the packages that the tests search through.
ifneq ($(wildcard $(BUILD)/test-python/bin/python),)
TEST_PYTHON ?= $(BUILD)/test-python/bin/python
endif
PYTHON ?= $(TEST_PYTHON)

# Empty unless Python is recent enough and has its headers. Looked for only when a recipe needs to know.
PYTHON_INCLUDE = $(dir $(wildcard $(shell $(PYTHON) -c 'import sys, sysconfig; \
    sys.version_info < (3, 11) or print(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null)))

PACKAGE := $(BUILD)/python/manygrep
NATIVE_SOURCES := $(wildcard src/python/native/*.c)
PACKAGE_COPIES := $(patsubst src/python/manygrep/%,$(PACKAGE)/%,\
    $(wildcard $(addprefix src/python/manygrep/,*.py *.pyi py.typed)))

$(PACKAGE_COPIES): $(PACKAGE)/%: src/python/manygrep/%
	@install -D -m 644 $< $@

$(PACKAGE)/$(SONAME): $(BUILD)/$(SHARED_NAME)
	@install -D $< $@

# Without Python's headers this makes nothing, and the package's tests are skipped.
$(PACKAGE)/_native.abi3.so: $(NATIVE_SOURCES) src/python/native/native.h $(PACKAGE)/$(SONAME)
	$(foreach include,$(PYTHON_INCLUDE),$(CC) -Iinclude -isystem $(include) $(CPPFLAGS) $(PROJECT_CFLAGS) \
	    $(CFLAGS) -fvisibility=hidden $(LDFLAGS) -shared -Wl,--enable-new-dtags,-rpath,'$$ORIGIN' \
	    -o $@ $(NATIVE_SOURCES) $(PACKAGE)/$(SONAME))

python-package: $(PACKAGE_COPIES) $(PACKAGE)/_native.abi3.so
test-programs: python-package

python: python-package
	@test -f $(PACKAGE)/_native.abi3.so || \
	    { echo "$(PYTHON) is older than 3.11 or lacks its headers (python3-dev)" >&2; exit 1; }

wheel:
	$(PYTHON) -m pip wheel --no-deps --wheel-dir=$(DIST) .

$(addprefix tidy/,$(NATIVE_SOURCES)): private PROJECT_CPPFLAGS += -isystem $(PYTHON_INCLUDE)

# The library on the stand-in, which also plays the driver. LD_LIBRARY_PATH puts it under the same package.
STANDIN_SHARED := $(call standin_objects,$(GPU_SOURCES) $(KERNEL_SOURCES)) $(STANDIN_RUNTIME) \
    $(call standin_objects,$(wildcard tests/support/standin/driver/*.cpp))
$(STANDIN_SHARED): private PROJECT_CPPFLAGS += -fPIC
$(STANDIN_SHARED): make/python.mk

standin-programs: $(BUILD)/standin/python/$(SONAME)
$(BUILD)/standin/python/$(SONAME): $(call objects,$(API_SOURCES) $(HOST_SOURCES)) $(STANDIN_SHARED)
	@mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -shared -Wl,-Bsymbolic $(STAY_LOADED) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)
	@ln -sf $(SONAME) $(@D)/libcuda.so.1
