// SPDX-License-Identifier: GPL-2.0
/* Collects the spellings of a path or glob, and compares recorded paths with them. */
#include <fnmatch.h>

#include "path_filter.h"
#include "util/paths.h"

/* Takes ownership of @path, which may be NULL. */
static void add_spelling(struct provcap_path_filter *filter, char *path,
			 const char *evidence)
{
	bool wanted = path && filter->count < PROVCAP_SPELLINGS_MAX;

	for (unsigned int i = 0; wanted && i < filter->count; i++)
		wanted = strcmp(filter->spellings[i].path, path) != 0;
	if (wanted)
		filter->spellings[filter->count++] =
			(struct provcap_spelling){ path, evidence, false };
	else
		g_free(path);
}

struct provcap_path_filter *provcap_path_filter_new(const char *path,
						    bool takes_contents)
{
	struct provcap_path_filter *filter =
		g_new0(struct provcap_path_filter, 1);
	char *typed = g_canonicalize_filename(path, NULL);

	filter->takes_contents = takes_contents;
	/* POSIX lets a path begin with two slashes, so GLib keeps them. */
	if (typed[1] == '/')
		memmove(typed, typed + 1, strlen(typed));
	add_spelling(filter, typed, NULL);
	add_spelling(filter,
		     provcap_path_resolve_usual(filter->spellings->path),
		     "on most systems");
	add_spelling(filter, provcap_path_resolve(path), "on this machine");
	return filter;
}

void provcap_path_filter_free(struct provcap_path_filter *filter)
{
	for (unsigned int i = 0; filter && i < filter->count; i++)
		g_free(filter->spellings[i].path);
	g_free(filter);
}

/* If @record makes a link that the path goes through, learn where that leads. */
void provcap_path_filter_follow(struct provcap_path_filter *filter,
				const struct provcap_record *record)
{
	g_autofree char *link = NULL, *target = NULL, *folder = NULL;

	if (record->type != PROVCAP_EVENT_FILE_SYMLINK)
		return;
	link = provcap_record_dup_text(record, PROVCAP_FIELD_PATH);
	target = provcap_record_dup_text(record, PROVCAP_FIELD_LINK_TARGET);
	if (!link || *link != '/' || !target)
		return;
	folder = g_path_get_dirname(link);
	for (unsigned int i = 0, count = filter->count; i < count; i++) {
		const char *rest =
			provcap_path_within(filter->spellings[i].path, link);
		g_autofree char *path = rest ? g_strconcat(target, rest, NULL) :
					       NULL;

		if (path)
			add_spelling(filter,
				     g_canonicalize_filename(path, folder),
				     "by a link that the journal records");
	}
}

/* A name may itself contain "*" or "[", so a glob is also compared as plain text. */
static bool matches(const char *pattern, const char *path, bool takes_contents)
{
	const char *rest = provcap_path_within(path, pattern);

	if (rest && (takes_contents || !*rest))
		return true;
	return provcap_is_glob(pattern) &&
	       !fnmatch(pattern, path,
			(strstr(pattern, "**") ? 0 : FNM_PATHNAME) |
				(takes_contents ? FNM_LEADING_DIR : 0));
}

bool provcap_path_filter_has(struct provcap_path_filter *filter,
			     const char *path)
{
	for (unsigned int i = 0; i < filter->count; i++) {
		struct provcap_spelling *spelling = &filter->spellings[i];

		if (matches(spelling->path, path, filter->takes_contents)) {
			spelling->matched = true;
			return true;
		}
	}
	return false;
}

/* The same, but the filter does not remember that it has matched. */
bool provcap_path_filter_would_have(const struct provcap_path_filter *filter,
				    const char *path)
{
	struct provcap_path_filter copy = *filter;

	return provcap_path_filter_has(&copy, path);
}
