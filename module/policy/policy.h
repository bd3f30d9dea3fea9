/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how the policy is set, read and locked. These functions need process
 * context.
 */
#ifndef PROVCAP_POLICY_H
#define PROVCAP_POLICY_H

#include <provcap/ioctl.h>

int provcap_policy_start(void);
void provcap_policy_stop(void);

int provcap_policy_set(struct provcap_policy *argument);
int provcap_policy_get(struct provcap_policy *argument);
void provcap_policy_lock(void);
void provcap_policy_restate(void);
void provcap_policy_report(struct provcap_status *status);

#endif
