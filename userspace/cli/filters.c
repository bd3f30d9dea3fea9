// SPDX-License-Identifier: GPL-2.0
/* The options that select records. */
#include "filters.h"

struct provcap_selectors selectors;

#define VALUES(kind) (&selectors.values[PROVCAP_FILTER_##kind])

const GOptionEntry selection_options[] = {
	{ "type", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(TYPE),
	  "Only these types, such as file.write,socket or changes", "TYPES" },
	{ "since", 0, 0, G_OPTION_ARG_FILENAME, &selectors.since,
	  "Only from this time on, such as 2026-01-31T14:05Z or 15m", "TIME" },
	{ "until", 0, 0, G_OPTION_ARG_FILENAME, &selectors.until,
	  "Only up to this time", "TIME" },
	{ "process", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(PROCESS),
	  "Only by the process with this pid, name, program or script",
	  "PROCESS" },
	{ "path", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(PATH),
	  "Only about this path or glob, or what is under it", "PATH" },
	{ "container", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(CONTAINER),
	  "Only in the container with this name or id", "NAME" },
	{ "user", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(USER),
	  "Only with this real or effective user, by name or uid", "USER" },
	{ "login", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(LOGIN),
	  "Only from the logins of this user, even through sudo", "USER" },
	{ "session", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(SESSION),
	  "Only from this login session", "N" },
	{ "address", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(ADDRESS),
	  "Only with a peer at this address, or in this network", "CIDR" },
	{ "domain", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(DOMAIN),
	  "Only about this DNS name or glob, or a name below it", "NAME" },
	{ "sha256", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, VALUES(HASH),
	  "Only the records that give a program this hash", "HASH" },
	G_OPTION_ENTRY_NULL,
};
