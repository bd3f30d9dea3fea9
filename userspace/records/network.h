/* SPDX-License-Identifier: GPL-2.0 */
/* Declares a range of IP addresses as users write it, perhaps with a port. */
#ifndef PROVCAP_NETWORK_H
#define PROVCAP_NETWORK_H

#include "entry.h"

struct provcap_network {
	struct provcap_address address; /* a port of zero stands for any */
	unsigned int prefix; /* how many bits of the address count */
};

/* Accepts ADDRESS, ADDRESS/PREFIX, IPV4:PORT and [IPV6]:PORT. */
bool provcap_network_parse(struct provcap_network *network, const char *text);
bool provcap_network_has(const struct provcap_network *network,
			 const struct provcap_address *address);

#endif
