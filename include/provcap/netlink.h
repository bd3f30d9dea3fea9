/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The generic netlink family, which gives the module's health without the device.
 * Asking and listening need CAP_NET_ADMIN, in the host's network namespace.
 */
#ifndef _UAPI_PROVCAP_NETLINK_H
#define _UAPI_PROVCAP_NETLINK_H

#define PROVCAP_GENL_NAME "provcap"
#define PROVCAP_GENL_VERSION 1
/* Gets PROVCAP_GENL_STATUS at each heartbeat and each change of state. */
#define PROVCAP_GENL_GROUP "health"

enum provcap_genl_command {
	PROVCAP_GENL_STATUS = 1,
};

enum provcap_genl_attribute {
	/* struct provcap_status, which may be longer than the reader knows. */
	PROVCAP_GENL_ATTRIBUTE_STATUS = 1,
};

#endif
