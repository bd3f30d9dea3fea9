# SPDX-License-Identifier: GPL-2.0
# Builds the programs and the library. The top-level Makefile includes this file, so
# paths are relative to the top of the project.

# With --as-needed below, each program is linked with only the libraries that it uses.
LIBRARIES := glib-2.0 jansson libcurl libnl-genl-3.0 libpcre2-8 libsodium libsystemd \
	libxxhash libzstd nettle yaml-0.1 zlib

# The kernel options that module/Kbuild requires, for "provcap doctor" to check.
KERNEL_OPTIONS := $(shell sed -zn 's/.*foreach option,\([^$$]*\).*/\1/p' module/Kbuild | tr -cs A-Z0-9_ ' ')
$(if $(strip $(KERNEL_OPTIONS)),,$(error cannot find the list of kernel options in module/Kbuild))

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
USER_CFLAGS = -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE \
	-DPROVCAP_VERSION='"$(VERSION)"' -DPROVCAP_KERNEL_OPTIONS='"$(strip $(KERNEL_OPTIONS))"' \
	-Iinclude -iquote userspace -iquote module \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
USER_LIBS = -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lm -lresolv

CLI_SOURCES := $(wildcard userspace/cli/*.c)
SHIP_SOURCES := $(wildcard userspace/ship/*.c)
FLEET_SOURCES := $(wildcard userspace/fleet/*.c)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES) $(SHIP_SOURCES) $(FLEET_SOURCES), \
	$(wildcard module/common/*.c userspace/*/*.c userspace/*/*/*.c))
USER_SOURCES := $(LIBRARY_SOURCES) $(CLI_SOURCES) $(SHIP_SOURCES) $(FLEET_SOURCES)
PROGRAMS := $(addprefix $(BUILD)/,provcap provcap-ship provcap-fleet)
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

programs: $(PROGRAMS)

libraries-present:
	@pkg-config --exists $(LIBRARIES) || { echo "Development files are missing" \
		"for one of $(LIBRARIES): run 'make deps'" >&2; exit 1; }

$(BUILD)/objects/%.o: %.c dkms.conf | libraries-present
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(call objects,userspace/render/html.c): $(wildcard userspace/render/page.*)
$(call objects,userspace/detect/shipped.c): $(wildcard userspace/detect/shipped/*)
$(call objects,userspace/doctor/doctor.c): module/Kbuild

$(BUILD)/libprovcap.a: $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/provcap: $(call objects,$(CLI_SOURCES))
$(BUILD)/provcap-ship: $(call objects,$(SHIP_SOURCES) userspace/cli/filters.c userspace/cli/rules.c \
	userspace/fleet/habits.c userspace/fleet/schema.c)
$(BUILD)/provcap-fleet: $(call objects,$(FLEET_SOURCES) userspace/cli/inquiry.c \
	$(addprefix userspace/ship/,collector.c ecs.c headers.c protocol.c))
$(PROGRAMS): $(call objects,userspace/cli/command.c userspace/cli/masking.c) $(BUILD)/libprovcap.a
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(USER_LIBS)

-include $(patsubst %.c,$(BUILD)/objects/%.d,$(USER_SOURCES))

.PHONY: programs libraries-present
