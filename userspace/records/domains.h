/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a reader finds the name that a process looked up before it used an address.
 * Many names can share an address, so a lookup counts only for the process that made it.
 */
#ifndef PROVCAP_DOMAINS_H
#define PROVCAP_DOMAINS_H

#include "dns.h"
#include "processes.h"

struct provcap_domains;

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
