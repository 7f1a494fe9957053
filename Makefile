# Builds every program into build/. The variables are described in docs/building.md.
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

.PHONY: all clean
all:

include make/config.mk
include make/product.mk
include $(sort $(wildcard make/extra/*.mk))

clean:
	rm -rf $(BUILD)

.DELETE_ON_ERROR:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
