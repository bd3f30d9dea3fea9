/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares how a path or glob from the command line is compared with the real paths
 * in records. It is tried as it was typed, and as each path that it may lead to
 * through symbolic links.
 */
#ifndef PROVCAP_PATH_FILTER_H
#define PROVCAP_PATH_FILTER_H

#include "entry.h"

/* This bounds the work that the links in a journal can cause. */
#define PROVCAP_SPELLINGS_MAX 40

struct provcap_spelling {
	char *path;
	/* What says that the typed path leads here, such as "on this machine". */
	const char *evidence;
	bool matched;
};

struct provcap_path_filter {
	bool takes_contents; /* what is under the path matches too */
	unsigned int count;
	/* The first is the path as it was typed, made absolute. */
	struct provcap_spelling spellings[PROVCAP_SPELLINGS_MAX];
};

struct provcap_path_filter *provcap_path_filter_new(const char *path,
						    bool takes_contents);
void provcap_path_filter_free(struct provcap_path_filter *filter);
void provcap_path_filter_follow(struct provcap_path_filter *filter,
				const struct provcap_record *record);
bool provcap_path_filter_has(struct provcap_path_filter *filter,
			     const char *path);
bool provcap_path_filter_would_have(const struct provcap_path_filter *filter,
				    const char *path);

/* Whether --path compares the field @id. */
static inline bool provcap_is_filtered_path(u16 id)
{
	return id == PROVCAP_FIELD_PATH || id == PROVCAP_FIELD_OLD_PATH ||
	       id == PROVCAP_FIELD_SCRIPT_PATH ||
	       id == PROVCAP_FIELD_HOST_PATH ||
	       id == PROVCAP_FIELD_OLD_HOST_PATH ||
	       id == PROVCAP_FIELD_SCRIPT_HOST_PATH;
}

#endif
