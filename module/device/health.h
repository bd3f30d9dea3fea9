/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the module's status is reported, and how a change in it is
 * announced.
 */
#ifndef PROVCAP_HEALTH_H
#define PROVCAP_HEALTH_H

#include <provcap/ioctl.h>

int provcap_health_start(void);
void provcap_health_stop(void);

/* These need process context. */
void provcap_health_report(struct provcap_status *status);
/* @restated is zero, or the number from which all processes have just been restated. */
void provcap_health_beat(u64 restated);
/* If events have been dropped or hidden since the last report, report them now. */
void provcap_health_report_missed(void);
void provcap_health_changed(void);

#endif
