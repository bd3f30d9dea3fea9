# SPDX-License-Identifier: GPL-2.0
# Installs and uninstalls provcap, and builds its Debian packages. The top-level Makefile
# includes this, and paths are relative to that.

PREFIX ?= /usr/local
# DKMS looks only in /usr/src, but a private prefix keeps everything to itself.
SYSTEM_PREFIX = $(filter /usr /usr/local,$(PREFIX))
SYSCONFDIR ?= $(if $(SYSTEM_PREFIX),/etc,$(PREFIX)/etc)
SRCDIR ?= $(if $(SYSTEM_PREFIX),/usr/src,$(PREFIX)/src)
LIBDIR ?= $(PREFIX)/lib
UNITDIR ?= $(PREFIX)/lib/systemd/system

PACKAGING := userspace/packaging
MODULE_FILES := dkms.conf $(shell find include module -name Kbuild -o -name '*.[ch]' ! -name '*.mod.c')
MODULE_SOURCE = $(SRCDIR)/provcap-$(VERSION)
POLICY = $(DESTDIR)$(SYSCONFDIR)/provcap/policy.yaml

# Calls $(1) with the mode, the folder and the sources of each group of files.
define for-each-group
	$(call $(1),755,$(PREFIX)/bin,$(PROGRAMS))
	$(call $(1),644,$(PREFIX)/include,userspace/api/libprovcap.h)
	$(call $(1),644,$(PREFIX)/include/provcap,$(wildcard include/provcap/*.h))
	$(call $(1),644,$(LIBDIR),$(BUILD)/libprovcap.a)
	$(call $(1),template,$(LIBDIR)/pkgconfig,$(PACKAGING)/libprovcap.pc)
	$(call $(1),template,$(UNITDIR),$(wildcard $(PACKAGING)/*.service))
	$(call $(1),644,$(PREFIX)/lib/modules-load.d,$(PACKAGING)/modules-load.d/provcap.conf)
	$(call $(1),644,$(PREFIX)/lib/sysusers.d,$(PACKAGING)/sysusers.d/provcap.conf)
	$(call $(1),644,$(PREFIX)/share/bash-completion/completions,$(wildcard $(PACKAGING)/completions/*))
	$(call $(1),644,$(PREFIX)/share/provcap/policies,$(wildcard $(PACKAGING)/policies/*))
	$(call $(1),644,$(PREFIX)/share/provcap/rules,$(wildcard userspace/detect/shipped/*))
	$(call $(1),644,$(PREFIX)/share/man/man1,$(wildcard docs/man/*.1))
	$(call $(1),644,$(PREFIX)/share/man/man3,$(wildcard docs/man/*.3))
	$(call $(1),644,$(PREFIX)/share/man/man4,$(wildcard docs/man/*.4))
	$(call $(1),644,$(PREFIX)/share/man/man5,$(wildcard docs/man/*.5))
endef

installed = $(foreach file,$(2),"$(DESTDIR)$(1)/$(notdir $(file))")
fill-in = sed -i -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' \
	-e 's|@SYSCONFDIR@|$(SYSCONFDIR)|' -e 's|@VERSION@|$(VERSION)|'
install-group = install -D -m $(1:template=644) -t "$(DESTDIR)$(2)" $(3) \
	$(if $(filter template,$(1)),&& $(fill-in) $(call installed,$(2),$(3)))
remove-group = rm -f $(call installed,$(2),$(3))

install: programs
	$(call for-each-group,install-group)
	rm -rf "$(DESTDIR)$(MODULE_SOURCE)"
	@for file in $(MODULE_FILES); do \
		install -D -m 644 $$file "$(DESTDIR)$(MODULE_SOURCE)/$$file" || exit; \
	done
	install -m 755 module/dkms-build "$(DESTDIR)$(MODULE_SOURCE)/module"
	[ -e "$(POLICY)" ] || install -D -m 644 $(PACKAGING)/policies/default.yaml "$(POLICY)"
	install -d "$(DESTDIR)$(SYSCONFDIR)/provcap/rules.d"
	@echo "Next: dkms install provcap/$(VERSION); systemd-sysusers; systemctl enable --now provcap"

# Uninstalling keeps the journal, and keeps the policy file if it was edited.
uninstall:
	! cmp -s "$(DESTDIR)$(PREFIX)/share/provcap/policies/default.yaml" "$(POLICY)" || rm "$(POLICY)"
	$(call for-each-group,remove-group)
	rm -rf "$(DESTDIR)$(MODULE_SOURCE)"
	@for folder in $(PREFIX)/include/provcap $(PREFIX)/share/provcap/policies \
		$(PREFIX)/share/provcap/rules $(PREFIX)/share/provcap \
		$(SYSCONFDIR)/provcap/rules.d $(SYSCONFDIR)/provcap; do \
		[ ! -d "$(DESTDIR)$$folder" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$$folder"; \
	done

MAINTAINER ?= provcap maintainers <provcap@example.org>
DEB_TREE = $(BUILD)/deb/provcap-$(VERSION)

deb: needs-deb
	rm -rf $(BUILD)/deb
	mkdir -p $(DEB_TREE)/tests
	cp -r Makefile dkms.conf README.md docs include module userspace $(PACKAGING)/debian $(DEB_TREE)
	cp tests/Makefile $(DEB_TREE)/tests
	sed -i -e 's|@VERSION@|$(VERSION)|' -e 's|@MAINTAINER@|$(MAINTAINER)|' \
		-e "s|@DATE@|$$(date -R $${SOURCE_DATE_EPOCH:+-d @$$SOURCE_DATE_EPOCH})|" \
		$(DEB_TREE)/debian/changelog $(DEB_TREE)/debian/control
	cd $(DEB_TREE) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign
	@ls $(BUILD)/deb/*.deb

.PHONY: install uninstall deb
