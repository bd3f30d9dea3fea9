/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the module's generic netlink family. These functions need process
 * context.
 */
#ifndef PROVCAP_NETLINK_H
#define PROVCAP_NETLINK_H

#include <provcap/ioctl.h>

int provcap_netlink_start(void (*report)(struct provcap_status *status));
void provcap_netlink_stop(void);
void provcap_netlink_publish(const struct provcap_status *status);

#endif
