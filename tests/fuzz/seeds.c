// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a seed corpus for the fuzzers from the records of a journal. It writes
 * a few records to each file, named PREFIX and a number.
 *
 * Usage: seeds JOURNAL PREFIX
 */
#include <err.h>

#include "api/libprovcap.h"
#include "fuzz.h"

#define RECORDS_A_FILE 12

int main(int argc, char **argv)
{
	struct provcap_source *source = provcap_source_open_journal(argv[1]);
	const struct provcap_record *record;
	int count = 0;

	for (; (record = provcap_source_next(source)); count++) {
		g_autofree char *path = g_strdup_printf("%s%d", argv[2],
							count / RECORDS_A_FILE);
		FILE *file = fopen(path, "a");

		if (!file || !fwrite(record, record->size, 1, file) ||
		    fclose(file))
			err(1, "cannot write %s", path);
	}
	provcap_source_close(source);
	return !count;
}
