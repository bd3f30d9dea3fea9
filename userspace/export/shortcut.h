/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells which segments an export need not read, because no record in them can be selected. It
 * goes by the times in the headers of segments, and by the journal's index if there is one. It
 * never builds an index. A segment that reports a loss is always read, and so is one in which
 * the index has met damage.
 */
#ifndef PROVCAP_EXPORT_SHORTCUT_H
#define PROVCAP_EXPORT_SHORTCUT_H

#include "index/index.h"
#include "records/selection.h"

struct provcap_shortcut {
	struct provcap_selection *selection;
	struct provcap_index *index;
	/* What has been passed over so far. */
	struct provcap_times times;
	guint reasons; /* a bit for each kind of filter, and the next one for the window */
};

/* @cache is as for an index. Returns NULL if @selection allows no shortcut. */
struct provcap_shortcut *
provcap_shortcut_new(const char *folder, const char *cache,
		     struct provcap_selection *selection);
void provcap_shortcut_free(struct provcap_shortcut *shortcut);

/* These are for provcap_journal_choose(). The first goes only by the start of the window. */
bool provcap_shortcut_may_reach_window(void *shortcut, u64 number);
bool provcap_shortcut_needs(void *shortcut, u64 number);

bool provcap_shortcut_may_hide_match(const struct provcap_shortcut *shortcut);

#endif
