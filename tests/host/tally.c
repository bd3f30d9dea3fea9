// SPDX-License-Identifier: GPL-2.0
/*
 * Prints how many records of each type a journal has, and checks that every
 * sequence number is either delivered or counted as lost, once and in order. It
 * is for journals that are too large to load in Python.
 *
 * Usage: tally JOURNAL
 */
#include <err.h>
#include <stdio.h>

#include "api/libprovcap.h"
#include "common/record.h"

static u64 counts[1 << 16];

static bool stands_for_damage(const struct provcap_record *record)
{
	size_t size;
	const char *cause =
		provcap_record_value(record, PROVCAP_FIELD_CAUSE, &size);

	return cause && (!strncmp(cause, "damaged", size) ||
			 !strncmp(cause, "removed", size));
}

int main(int argc, char **argv)
{
	struct provcap_source *source = provcap_source_open_journal(argv[1]);
	const struct provcap_record *record;
	u64 expected = 0;

	while ((record = provcap_source_next(source))) {
		u64 next = provcap_record_next_seq(record);

		if (record->flags & PROVCAP_RECORD_ADDED)
			continue;
		if ((expected && record->seq != expected) ||
		    stands_for_damage(record))
			errx(1, "number %llu is missing", expected);
		/*
		 * Skip the first record, which may be a sensor.lost for all
		 * that came before recording.
		 */
		if (expected)
			counts[record->type] += next - record->seq;
		expected = next;
	}
	if (provcap_source_error(source))
		errx(1, "%s", provcap_source_error(source));
	for (unsigned int type = 0; type < ARRAY_SIZE(counts); type++) {
		if (counts[type])
			printf("%s %llu\n", provcap_type_name(type),
			       counts[type]);
	}
	provcap_source_close(source);
	return 0;
}
