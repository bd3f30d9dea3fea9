// SPDX-License-Identifier: GPL-2.0
#include "entry.h"

const char *provcap_node_kind_name(unsigned int kind)
{
	static const char *const names[] = {
		[PROVCAP_NODE_PROCESS] = "process",
		[PROVCAP_NODE_FILE] = "file",
		[PROVCAP_NODE_DIRECTORY] = "directory",
		[PROVCAP_NODE_PIPE] = "pipe",
		[PROVCAP_NODE_SOCKET] = "socket",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "object";
}

/*
 * Write the identity of @node into PROVCAP_NODE_ID_MAX bytes. One that holds only
 * within a boot names that boot, so ids from any journals can be compared.
 */
void provcap_node_id(char *id, const struct provcap_node *node,
		     const struct provcap_origin *origin)
{
	u64 boot;

	if (node->flags & PROVCAP_NODE_PERSISTENT) {
		snprintf(id, PROVCAP_NODE_ID_MAX, "%x-%llx-%llx-%llx",
			 node->kind, node->number, node->generation,
			 node->volume);
		return;
	}
	memcpy(&boot, origin->boot_id, sizeof(boot));
	snprintf(id, PROVCAP_NODE_ID_MAX, "%x-%llx-%llx-%llx-%x-%llx",
		 node->kind, node->number, node->generation, node->volume,
		 node->device, (u64)be64toh(boot));
}
