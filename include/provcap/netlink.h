/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Defines the generic netlink family that reports the module's health to
 * programs that cannot open the device. Both requests and subscriptions need
 * CAP_NET_ADMIN, and work only in the host's network namespace.
 */
#ifndef _UAPI_PROVCAP_NETLINK_H
#define _UAPI_PROVCAP_NETLINK_H

#define PROVCAP_GENL_NAME "provcap"
#define PROVCAP_GENL_VERSION 1
/*
 * This multicast group receives PROVCAP_GENL_STATUS at each heartbeat and each
 * change of state.
 */
#define PROVCAP_GENL_GROUP "health"

enum provcap_genl_command {
	PROVCAP_GENL_STATUS = 1,
};

enum provcap_genl_attribute {
	/* struct provcap_status, which may be longer than the reader knows. */
	PROVCAP_GENL_ATTRIBUTE_STATUS = 1,
};

#endif
