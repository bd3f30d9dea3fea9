/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the name that a process looked up before it used an address.
 * Many names can share an address, so a lookup counts only for the process that made it.
 */
#ifndef PROVCAP_DOMAINS_H
#define PROVCAP_DOMAINS_H

#include "dns.h"
#include "processes.h"

/* domains.c says what each of these holds. */
enum provcap_domain_table {
	PROVCAP_DOMAIN_LOOKUPS,
	PROVCAP_DOMAIN_CONNECTIONS,
	PROVCAP_DOMAIN_QUESTIONS,
	PROVCAP_DOMAIN_REQUESTS,
	PROVCAP_DOMAIN_DAEMONS,
	PROVCAP_DOMAIN_TABLES
};

extern const size_t provcap_domain_key_sizes[PROVCAP_DOMAIN_TABLES];

/* Where the tables are kept. provcap_domains_new() keeps them in memory of a bounded size. */
struct provcap_domains {
	/* Returns NULL without a value. One is valid until the table is used again. */
	const void *(*get)(struct provcap_domains *domains,
			   enum provcap_domain_table table, const void *key);
	/* A NULL @value removes the key. */
	void (*put)(struct provcap_domains *domains,
		    enum provcap_domain_table table, const void *key,
		    const void *value, size_t size);
};

struct provcap_domains *provcap_domains_new(void);
void provcap_domains_free(struct provcap_domains *domains);
void provcap_domains_clear(struct provcap_domains *domains);

void provcap_domains_learn(struct provcap_domains *domains,
			   const struct provcap_record *record,
			   const struct provcap_dns_answer *answer);
const char *provcap_domains_follow(struct provcap_domains *domains,
				   const struct provcap_record *record,
				   const struct provcap_known_process *process);

#endif
