// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a journal, or the device, through every function of release 1's
 * libprovcap.h. It stands for a user's program, so it must never be changed to
 * suit a later library.
 *
 * Usage: reader [JOURNAL]. It prints a line for each record: the number, the
 * type, the size of the path field, and the record as JSON.
 */
#include <err.h>
#include <libprovcap.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct provcap_source *source =
		argc > 1 ? provcap_source_open_journal(argv[1]) :
			   provcap_source_open_device();
	const struct provcap_record *record;

	while ((record = provcap_source_next(source))) {
		size_t size;

		if (!provcap_record_value(record, PROVCAP_FIELD_PATH, &size))
			size = 0;
		if (provcap_source_warning(source))
			warnx("%s", provcap_source_warning(source));
		printf("%llu %s %zu %s\n", record->seq,
		       provcap_type_name(record->type), size,
		       provcap_source_json(source));
	}
	if (provcap_source_error(source))
		errx(1, "%s", provcap_source_error(source));
	if ((provcap_source_fd(source) < 0) != (argc > 1))
		errx(1, "the device has a descriptor, and a journal has none");
	provcap_source_close(source);
	return 0;
}
