/* SPDX-License-Identifier: GPL-2.0 */
/* Declares how the DNS response in a dns.answer record is read. */
#ifndef PROVCAP_DNS_H
#define PROVCAP_DNS_H

#include <arpa/nameser.h>
#include <glib.h>

#include "entry.h"

struct provcap_dns_answer {
	char name[NS_MAXDNAME]; /* of the question, in lower case */
	GArray *addresses; /* struct provcap_address, without ports */
};

/* Returns false unless @record has a response. If it has, the caller frees the addresses. */
bool provcap_dns_parse(struct provcap_dns_answer *answer,
		       const struct provcap_record *record);

#endif
