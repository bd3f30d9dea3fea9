/* SPDX-License-Identifier: GPL-2.0 */
/* Declares the self-test, which performs acts and sees which of their events are recorded. */
#ifndef PROVCAP_SELFTEST_H
#define PROVCAP_SELFTEST_H

#include "acts.h"
#include "device/device.h"

struct provcap_act_result {
	const struct provcap_act *act;
	int refusal; /* the errno that kept the act from being done, or zero */
	bool lost; /* records were lost meanwhile, so a missing event may be among them */
	bool recorded[PROVCAP_ACT_EVENTS_MAX]; /* for each of the act's events */
};

/*
 * Returns an array of struct provcap_act_result. This needs root, and moves the calling
 * process into namespaces of its own for good.
 */
GArray *provcap_selftest(struct provcap_device *device, GError **error);

#endif
