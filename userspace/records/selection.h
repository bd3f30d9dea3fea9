/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the filter that chooses which records are printed. A record must
 * match every kind of selector that is given, and matches a kind if it matches
 * any of its values.
 */
#ifndef PROVCAP_SELECTION_H
#define PROVCAP_SELECTION_H

#include "containers.h"
#include "path_filter.h"
#include "process_filter.h"
#include "util/error.h"

/* The selectors as the user gave them. A NULL member selects everything. */
struct provcap_selectors {
	char **types;
	char **processes;
	char **paths;
	char **containers;
	char *since;
	char *until;
};

enum provcap_filter_kind {
	PROVCAP_FILTER_TYPE,
	PROVCAP_FILTER_PROCESS,
	PROVCAP_FILTER_PATH,
	PROVCAP_FILTER_CONTAINER,
	PROVCAP_FILTER_KINDS
};

static inline const char *provcap_filter_option(enum provcap_filter_kind kind)
{
	static const char *const names[] = { "--type", "--process", "--path",
					     "--container" };

	return names[kind];
}

/* One value of one selector. */
struct provcap_filter {
	char *value;
	bool matched; /* by any record so far, whatever the other filters said */
	bool types[PROVCAP_EVENT_LIMIT];
	struct provcap_process_filter *process;
	struct provcap_path_filter *path; /* also for a process given by a path */
};

struct provcap_selection {
	GPtrArray *filters[PROVCAP_FILTER_KINDS];
	u64 since;
	u64 until;
	/* The caller sets this while a record's flow may go on into the window. */
	bool reaches_window;
	/* How many records have passed the filters, in the window or not, and when. */
	u64 passed;
	u64 first_passed;
	u64 last_passed;
};

struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *given, GError **error);
void provcap_selection_free(struct provcap_selection *selection);
bool provcap_selection_has(struct provcap_selection *selection,
			   const struct provcap_record *record, const char *exe,
			   const struct provcap_container *container);

#endif
