/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine says of itself. */
#ifndef PROVCAP_HOST_H
#define PROVCAP_HOST_H

#include "util/error.h"

#define PROVCAP_SIGNING_ADVICE                                                       \
	"enrol the DKMS signing key with 'mokutil --import /var/lib/dkms/mok.pub', " \
	"reboot, and confirm at the console"

char *provcap_host_read(const char *path);
bool provcap_host_has_module(void);
bool provcap_host_enforces_signatures(void);
bool provcap_fail_not_loaded(GError **error);

#endif
