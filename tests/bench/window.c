// SPDX-License-Identifier: GPL-2.0
/*
 * Prints, for each of the next COUNT execs, the nanoseconds from the event
 * until its sealed batch can be read from the journal.
 *
 * Usage: window DIR COUNT
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "api/libprovcap.h"
#include "common/portable.h"

int main(int argc, char **argv)
{
	struct provcap_source *source = provcap_source_open_journal(argv[1]);
	long left = strtol(argv[2], NULL, 10);
	int changes = inotify_init();
	char events[4096];
	u64 start;

	while (provcap_source_next(source))
		;
	if (provcap_source_error(source) ||
	    inotify_add_watch(changes, argv[1], IN_MODIFY) < 0 ||
	    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		err(1, "cannot watch %s", argv[1]);
	start = provcap_now();
	while (left > 0 && read(changes, events, sizeof(events)) > 0) {
		const struct provcap_record *record;

		while ((record = provcap_source_next(source))) {
			if (record->type == PROVCAP_EVENT_PROCESS_EXEC &&
			    record->time > start && left-- > 0)
				printf("%llu\n", provcap_now() - record->time);
		}
	}
	provcap_source_close(source);
	return left > 0;
}
