/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the module's status over generic netlink, without opening the device. */
#ifndef PROVCAP_LIB_HEALTH_H
#define PROVCAP_LIB_HEALTH_H

#include <provcap/ioctl.h>

#include "util/error.h"

struct provcap_health;

/* With @watch, changes are queued from now on for provcap_health_wait(). */
struct provcap_health *provcap_health_open(bool watch, GError **error);
void provcap_health_close(struct provcap_health *health);

/* Gets the current status. */
bool provcap_health_ask(struct provcap_health *health,
			struct provcap_status *status, GError **error);
/*
 * Waits for the next heartbeat or change, and gets the status that it carries. If
 * notifications were lost, or none comes in time, it asks for the current status.
 */
bool provcap_health_wait(struct provcap_health *health,
			 struct provcap_status *status, GError **error);

#endif
