/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the filter that chooses which records are printed. A record must
 * match every kind of selector that is given, and matches a kind if it matches
 * any of its values.
 */
#ifndef PROVCAP_SELECTION_H
#define PROVCAP_SELECTION_H

#include "context.h"
#include "network.h"
#include "path_filter.h"
#include "process_filter.h"
#include "util/error.h"

enum provcap_filter_kind {
	PROVCAP_FILTER_TYPE,
	PROVCAP_FILTER_PROCESS,
	PROVCAP_FILTER_PATH,
	PROVCAP_FILTER_CONTAINER,
	PROVCAP_FILTER_USER,
	PROVCAP_FILTER_LOGIN,
	PROVCAP_FILTER_SESSION,
	PROVCAP_FILTER_ADDRESS,
	PROVCAP_FILTER_DOMAIN,
	PROVCAP_FILTER_HASH,
	PROVCAP_FILTER_KINDS
};

/* The selectors as the user gave them. A NULL member selects everything. */
struct provcap_selectors {
	char **values[PROVCAP_FILTER_KINDS];
	char *since;
	char *until;
};

static inline const char *provcap_filter_option(enum provcap_filter_kind kind)
{
	static const char *const names[] = {
		"--type",  "--process", "--path",    "--container", "--user",
		"--login", "--session", "--address", "--domain",    "--sha256"
	};

	return names[kind];
}

/* One value of one selector. */
struct provcap_filter {
	char *value;
	bool matched; /* by any record so far, whatever the other filters said */
	bool types[PROVCAP_EVENT_LIMIT];
	struct provcap_process_filter *process;
	struct provcap_path_filter *path; /* also for a process given by a path */
	guint64 number; /* a uid or session, or U64_MAX if @value is a name */
	struct provcap_network network;
	/* For a session: the boot of its last match, and in how many boots it has matched. */
	u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	unsigned int boots;
};

struct provcap_selection {
	GPtrArray *filters[PROVCAP_FILTER_KINDS];
	u64 since;
	u64 until;
	/* The caller sets this while a record's flow may go on into the window. */
	bool reaches_window;
	bool keeps_losses; /* a sensor.lost is always selected, since it may stand for any record */
	/* How many records have passed the filters, in the window or not, and when. */
	u64 passed;
	u64 first_passed;
	u64 last_passed;
};

struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *given, GError **error);
void provcap_selection_free(struct provcap_selection *selection);
bool provcap_selection_has(struct provcap_selection *selection,
			   const struct provcap_described *described);

#endif
