# Finds the toolkit and the libraries, and sets the flags that every target shares.
VERSION := $(shell sed -n 's/^.define MANYGREP_VERSION "\(.*\)"/\1/p' include/manygrep.h)

# A toolkit that setup.sh or pip has fetched. It suits the driver, so it goes before one that is installed.
FETCHED_TOOLKIT ?= $(BUILD)/cuda

# NVCC= builds for the CPU alone. `make install` keeps the choice of the last build: sudo has another path.
ifeq ($(origin NVCC),undefined)
ifeq ($(filter clean install,$(MAKECMDGOALS)) $(wildcard $(BUILD)/nvcc),install $(BUILD)/nvcc)
NVCC := $(shell cat $(BUILD)/nvcc)
ifneq ($(NVCC),)
ifeq ($(shell command -v $(firstword $(NVCC))),)
$(error $(BUILD) was built with $(NVCC), which cannot be run now; run make again, or name another in NVCC)
endif
endif
else
NVCC := $(firstword $(abspath $(wildcard $(FETCHED_TOOLKIT)/bin/nvcc)) $(shell command -v nvcc) \
    $(wildcard $(CUDA_HOME)/bin/nvcc /usr/local/cuda/bin/nvcc))
endif
endif

.PHONY: toolkit-to-fetch
toolkit-to-fetch:
	@sh packaging/toolkit-to-fetch.sh $(NVCC)

# The same command in a form that does not depend on the path.
LOCATED_NVCC := $(if $(NVCC),$(strip $(or $(shell command -v $(firstword $(NVCC))),$(firstword $(NVCC))) \
    $(wordlist 2,$(words $(NVCC)),$(NVCC))))

# These are loaded at run time, so a build needs only their headers. Without one, what it serves is refused.
OPTIONAL_HEADERS := LZMA/lzma.h BZIP2/bzlib.h LZ4/lz4frame.h ARCHIVE/archive.h UTF8PROC/utf8proc.h PCRE2_HEADER/pcre2.h
ifeq ($(origin FORMAT_LIBRARIES),undefined)
FORMAT_LIBRARIES := $(shell printf '\043if __has_include(<%s>)\n%s\n\043endif\n' \
    $(foreach pair,$(OPTIONAL_HEADERS),$(notdir $(pair)) $(subst /,,$(dir $(pair)))) | $(CC) $(CPPFLAGS) -E -P -x c -)
endif
ABSENT_HEADERS := $(notdir $(filter-out $(addsuffix /%,$(FORMAT_LIBRARIES)),$(OPTIONAL_HEADERS)))

WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
PROJECT_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Iinclude -Isrc -Ikernels $(FORMAT_LIBRARIES:%=-DHAVE_%)
PROJECT_CFLAGS := -std=c11 -pthread -fPIC $(WARNINGS) -Wstrict-prototypes -Wmissing-prototypes
PROJECT_LIBS := -lzstd -lz -lm -ldl -pthread

ifneq ($(NVCC),)
# The toolkit's root, also where nvcc is a wrapper script or a link.
CUDA_ROOT := $(abspath $(shell $(NVCC) -dryrun -E -x cu /dev/null 2>&1 | sed -n 's/^.. TOP=//p'))
CUDA_INCLUDE := $(dir $(firstword $(wildcard $(addsuffix /cuda_runtime_api.h,\
    $(CUDA_ROOT)/include $(CUDA_ROOT)/targets/*/include))))
CUDA_LIBDIR := $(dir $(firstword $(wildcard $(addsuffix /libcudart_static.a,\
    $(CUDA_ROOT)/lib64 $(CUDA_ROOT)/lib $(CUDA_ROOT)/targets/*/lib))))
CUDA_CPPFLAGS := -DWITH_CUDA $(addprefix -isystem ,$(CUDA_INCLUDE))
CUDA_LIBS := $(addprefix -L,$(CUDA_LIBDIR)) -lcudart_static -l:libstdc++.a -ldl -lrt

# Machine code for the common cards that this toolkit knows. Any other runs the PTX of the first.
ifeq ($(origin CUDA_ARCHS),undefined)
CUDA_ARCHS := $(filter $(patsubst sm_%,%,$(shell $(NVCC) --list-gpu-code)),75 80 86 90 100 120)
endif
PROJECT_NVCCFLAGS := -std=c++17 -O3 --threads 0 -Xcompiler -fPIC,-Wall,-Wextra \
    $(if $(WERROR),-Werror all-warnings) \
    $(foreach arch,$(CUDA_ARCHS),-gencode arch=compute_$(arch),code=sm_$(arch)) \
    -gencode arch=compute_$(firstword $(CUDA_ARCHS)),code=compute_$(firstword $(CUDA_ARCHS))
endif
