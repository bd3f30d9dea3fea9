/* SPDX-License-Identifier: GPL-2.0 */
/* The module's status over generic netlink, which needs no use of the device. */
#ifndef PROVCAP_LIB_HEALTH_H
#define PROVCAP_LIB_HEALTH_H

#include <provcap/ioctl.h>

#include "util/error.h"

struct provcap_health;

/* With @watch, changes are queued from now on for provcap_health_wait(). */
struct provcap_health *provcap_health_open(bool watch, GError **error);
void provcap_health_close(struct provcap_health *health);

bool provcap_health_ask(struct provcap_health *health,
			struct provcap_status *status, GError **error);
bool provcap_health_wait(struct provcap_health *health,
			 struct provcap_status *status, GError **error);

#endif
