// SPDX-License-Identifier: GPL-2.0
/* Parses DNS responses with the C library's resolver. */
#include <resolv.h>

#include "dns.h"

/* Each address counts for the name that was asked, through whatever aliases it was found. */
static void add_addresses(GArray *addresses, ns_msg *message)
{
	struct provcap_address address;
	ns_rr row;

	for (int i = 0; !ns_parserr(message, ns_s_an, i, &row); i++) {
		bool ipv4 = ns_rr_type(row) == ns_t_a &&
			    ns_rr_rdlen(row) == NS_INADDRSZ;
		bool ipv6 = ns_rr_type(row) == ns_t_aaaa &&
			    ns_rr_rdlen(row) == NS_IN6ADDRSZ;
		struct in6_addr host;

		if (ns_rr_class(row) != ns_c_in || (!ipv4 && !ipv6))
			continue;
		memcpy(&host, ns_rr_rdata(row), ns_rr_rdlen(row));
		provcap_address_set(&address, ipv4 ? AF_INET : AF_INET6, &host,
				    0);
		g_array_append_val(addresses, address);
	}
}

/* A message that is cut or malformed after its question gives a name and no addresses. */
bool provcap_dns_parse(struct provcap_dns_answer *answer,
		       const struct provcap_record *record)
{
	const struct provcap_field *field =
		provcap_record_find(record, PROVCAP_FIELD_DNS_MESSAGE);
	const int question_count = 4; /* its offset in the header */
	const u8 *bytes;
	ns_msg message;

	if (!field || field->size < NS_HFIXEDSZ)
		return false;
	bytes = provcap_field_value(field);
	if (ns_get16(bytes + question_count) != 1 ||
	    ns_name_uncompress(bytes, bytes + field->size, bytes + NS_HFIXEDSZ,
			       answer->name, sizeof(answer->name)) < 0)
		return false;
	for (char *letter = answer->name; *letter; letter++)
		*letter = g_ascii_tolower(*letter);
	answer->addresses =
		g_array_new(FALSE, FALSE, sizeof(struct provcap_address));
	if (!ns_initparse(bytes, (int)field->size, &message))
		add_addresses(answer->addresses, &message);
	return true;
}
