# SPDX-License-Identifier: GPL-2.0
# Included by the top-level Makefile; paths are relative to that.

LIBRARIES := glib-2.0 jansson libcyaml libnl-genl-3.0 libsodium libzstd yaml-0.1

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2 -fstack-protector-strong
USER_CFLAGS = -std=gnu11 -Wall -Wextra -Wno-unused-parameter -D_GNU_SOURCE \
	-DPROVCAP_VERSION='"$(VERSION)"' -Iinclude -iquote module -iquote userspace \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
USER_LIBS = $(shell pkg-config --libs $(LIBRARIES)) -lm

LIBRARY_SOURCES := $(wildcard module/shared/*.c \
	$(addsuffix /*.c,$(addprefix userspace/,lib policy enrich journal graph format)))
CLI_SOURCES := $(wildcard userspace/cli/*.c)

programs: $(BUILD)/provcap

libraries-present:
	@pkg-config --exists $(LIBRARIES) || { echo "Development files are missing" \
		"for one of $(LIBRARIES): run 'make deps'" >&2; exit 1; }

$(BUILD)/objects/%.o: %.c dkms.conf | libraries-present
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(CC) $(USER_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libprovcap.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/objects/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/provcap: $(CLI_SOURCES:%.c=$(BUILD)/objects/%.o) $(BUILD)/libprovcap.a
	@echo "  LD      $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(USER_LIBS)

-include $(patsubst %.c,$(BUILD)/objects/%.d,$(LIBRARY_SOURCES) $(CLI_SOURCES))

.PHONY: programs libraries-present
