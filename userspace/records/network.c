// SPDX-License-Identifier: GPL-2.0
/* Parses ranges of IP addresses, and compares addresses with them. */
#include <glib.h>

#include "network.h"

/* Accepts ADDRESS, IPV4:PORT and [IPV6]:PORT. Without a port, the port is zero. */
static bool parse_address(const char *text, struct provcap_address *address)
{
	g_autofree char *copy = g_strdup(text);
	char *host = copy, *colon = strrchr(copy, ':');
	struct in6_addr bytes;
	guint64 port = 0;
	int family;

	if (colon && (colon == strchr(copy, ':') || colon[-1] == ']')) {
		*colon = '\0';
		if (!g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16,
						&port, NULL))
			return false;
	}
	if (*host == '[' && g_str_has_suffix(host, "]")) {
		host++;
		host[strlen(host) - 1] = '\0';
	}

	family = strchr(host, ':') ? AF_INET6 : AF_INET;
	if (inet_pton(family, host, &bytes) != 1)
		return false;
	provcap_address_set(address, family, &bytes, port);
	return true;
}

bool provcap_network_parse(struct provcap_network *network, const char *text)
{
	const char *slash = strchrnul(text, '/');
	g_autofree char *address = g_strndup(text, slash - text);
	guint64 prefix;

	if (!parse_address(address, &network->address))
		return false;
	prefix = network->address.family == AF_INET ? 32 : 128;
	if (*slash && !g_ascii_string_to_unsigned(slash + 1, 10, 0, prefix,
						  &prefix, NULL))
		return false;
	network->prefix = prefix;
	return true;
}

bool provcap_network_has(const struct provcap_network *network,
			 const struct provcap_address *address)
{
	const struct provcap_address *own = &network->address;
	unsigned int whole = network->prefix / 8, rest = network->prefix % 8;

	return address->family == own->family &&
	       (!own->port || address->port == own->port) &&
	       !memcmp(address->bytes, own->bytes, whole) &&
	       (!rest ||
		!((address->bytes[whole] ^ own->bytes[whole]) >> (8 - rest)));
}
