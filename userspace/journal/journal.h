/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a journal. Nothing in it is trusted. */
#ifndef PROVCAP_JOURNAL_H
#define PROVCAP_JOURNAL_H

#include "lib/entry.h"
#include "lib/error.h"

struct provcap_journal_visitor {
	/* @entry lasts only for the call. Return false to stop with an error. */
	bool (*entry)(void *context, const struct provcap_entry *entry,
		      GError **error);
	/* Part of the journal, at this point in it, cannot be read. */
	void (*damage)(void *context, const char *message);
	void *context;
};

bool provcap_journal_read(const char *folder,
			  const struct provcap_journal_visitor *visitor,
			  GError **error);

#endif
