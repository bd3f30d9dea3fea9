# SPDX-License-Identifier: GPL-2.0
# Builds provcap's module and programs, and includes the rules for packaging and testing.
#
#   make deps             install the Debian packages that "make" needs
#   make [KDIR=HEADERS]   build/provcap.ko and build/provcap
#   make install, uninstall [PREFIX=/usr/local] [DESTDIR=], deb: see docs/install.md
#   make demo, test-quick, test, test-full, lint, bench: see docs/testing.md

VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
KDIR ?= /lib/modules/$(shell uname -r)/build
BUILD := build

MAKEFLAGS += --no-print-directory

all: programs module

# Kbuild writes beside the sources, so each kernel gets its own tree of links.
# $(call kbuild,HEADERS,FOLDER,MORE ARGUMENTS,ANOTHER MAKE)
define kbuild
	@mkdir -p $(2) && find $(2) -type l -delete
	@cp -rs "$(CURDIR)/module" "$(CURDIR)/include" "$(CURDIR)/dkms.conf" $(2)
	@$(or $(4),$(MAKE)) -s -C $(1) M="$(abspath $(2))/module" \
		CONFIG_DEBUG_INFO_BTF_MODULES= $(3) modules
endef

MODULE_BUILD = $(BUILD)/kbuild$(abspath $(KDIR))

module:
	@test -f "$(KDIR)/Makefile" || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$$(uname -r), or give KDIR=HEADERS" >&2; exit 1; }
	+$(call kbuild,"$(KDIR)",$(MODULE_BUILD))
	cp $(MODULE_BUILD)/module/provcap.ko $(BUILD)/provcap.ko

clean:
	rm -rf $(BUILD)

.PHONY: all module clean

include userspace/Makefile
include userspace/packaging/Makefile
include tests/Makefile
