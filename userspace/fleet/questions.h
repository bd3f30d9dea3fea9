/* SPDX-License-Identifier: GPL-2.0 */
/* Answers the questions that only a whole fleet can. Each prints a table, or lines of JSON. */
#ifndef PROVCAP_FLEET_QUESTIONS_H
#define PROVCAP_FLEET_QUESTIONS_H

#include <stdio.h>

#include "fleet.h"

/* A role needs this many hosts before one of them can stand out. */
#define PROVCAP_ROLE_MIN 3

struct provcap_fleet_output {
	FILE *out;
	bool as_json;
	u64 rows; /* how many have been printed */
};

void provcap_fleet_print_hosts(const struct provcap_fleet *fleet,
			       struct provcap_fleet_output *output);
/* Which hosts have run a program whose SHA-256 is @hash, in lower case. */
bool provcap_fleet_print_runners(const struct provcap_fleet *fleet,
				 const char *hash,
				 struct provcap_fleet_output *output,
				 GError **error);
/* What one host has done that no other of its role has. */
bool provcap_fleet_print_rare(const struct provcap_fleet *fleet,
			      struct provcap_fleet_output *output,
			      GError **error);

#endif
