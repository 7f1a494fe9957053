# Builds every program into build/. The variables are described in docs/internals/building.md.
BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

.PHONY: all clean
all:

# These come first, because the others use their variables.
FIRST := make/config.mk make/product.mk make/standin.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard make/*.mk)))

clean:
	rm -rf $(BUILD)

.DELETE_ON_ERROR:
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
