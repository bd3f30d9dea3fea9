// SPDX-License-Identifier: GPL-2.0
/* Finds the journal that a command is to read, and reads it for those that sum it up. */
#include "cli.h"
#include "journal/journal.h"

/* Returns @given or, if that is NULL, the service's journal. Fails if there is neither. */
const char *journal_or_default(const char *given, GError **error)
{
	if (given || g_file_test(SERVICE_JOURNAL, G_FILE_TEST_IS_DIR))
		return given ?: SERVICE_JOURNAL;
	(void)provcap_fail_usage(
		error,
		"no journal is given, and this host has none in " SERVICE_JOURNAL
		": give its folder");
	return NULL;
}

/* A loss at the very start stands for records from before the journal, and is not counted. */
bool read_described(const char *folder, struct provcap_redactor *redactor,
		    void (*visit)(void *context,
				  const struct provcap_described *described),
		    void *context, GError **error)
{
	struct provcap_journal *journal =
		provcap_journal_open(folder, warn_of_journal, NULL, error);
	struct provcap_context *known = provcap_context_new(redactor);
	const struct provcap_entry *entry;
	bool hidden = false;
	u64 lost = 0;

	for (u64 count = 0;
	     journal && (entry = provcap_journal_next(journal, error));
	     count++) {
		if (count && entry->record->type == PROVCAP_EVENT_SENSOR_LOST)
			lost += provcap_record_number(entry->record,
						      PROVCAP_FIELD_COUNT);
		if (entry->record->type == PROVCAP_EVENT_SENSOR_POLICY)
			hidden |= provcap_record_number(
				entry->record, PROVCAP_FIELD_POLICY_HIDES);
		visit(context, provcap_context_follow(known, entry));
	}
	if (!*error)
		provcap_journal_has_records(journal, error);
	if (lost)
		say("warning: %llu records were lost, so the answer may be incomplete",
		    lost);
	if (hidden)
		say("warning: a policy has hidden events, so the answer may be incomplete");
	provcap_context_free(known);
	provcap_journal_close(journal);
	return !*error;
}
