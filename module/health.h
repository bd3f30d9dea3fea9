/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PROVCAP_HEALTH_H
#define PROVCAP_HEALTH_H

#include <provcap/ioctl.h>

int provcap_health_start(void);
void provcap_health_stop(void);

void provcap_health_report(struct provcap_status *status);

#endif
