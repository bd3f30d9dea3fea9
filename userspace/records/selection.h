/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares the filter that chooses which records are printed. A record must
 * match every kind of selector that is given, and matches a kind if it matches
 * any of its values.
 */
#ifndef PROVCAP_SELECTION_H
#define PROVCAP_SELECTION_H

#include "containers.h"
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

struct provcap_selection;

struct provcap_selection *
provcap_selection_new(const struct provcap_selectors *selectors,
		      GError **error);
void provcap_selection_free(struct provcap_selection *selection);
bool provcap_selection_has(const struct provcap_selection *selection,
			   const struct provcap_record *record, const char *exe,
			   const struct provcap_container *container);

#endif
