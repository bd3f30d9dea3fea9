/* SPDX-License-Identifier: GPL-2.0 */
/* Inspects the running kernel's state, to explain why the module cannot be used. */
#ifndef PROVCAP_HOST_H
#define PROVCAP_HOST_H

#include "util/error.h"

/* Returns the text of a file without leading and trailing white space, or NULL. */
char *provcap_host_read(const char *path);
bool provcap_host_has_module(void);
/* Returns whether lockdown or module.sig_enforce forbids unsigned modules. */
bool provcap_host_enforces_signatures(void);
/* Returns how to have the kernel trust the key that DKMS signs with. */
const char *provcap_host_signing_advice(void);
/*
 * Sets *@error to say that the module is not loaded, and returns false. Where
 * signatures are enforced it adds how to enrol a key, because modprobe's own
 * message for an unsigned module does not name the cause.
 */
bool provcap_fail_not_loaded(GError **error);

#endif
