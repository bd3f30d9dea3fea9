// SPDX-License-Identifier: GPL-2.0
/*
 * Posting makes file and network records of its own, here and in a collector on the
 * same host. So records of those classes never cause a post, unless they fill one:
 * they go with the next record of another class, which a heartbeat is.
 */
#include <poll.h>
#include <provcap/ioctl.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "cursor.h"
#include "shipper.h"

#define POST_SIZE (1 << 20)
#define LINGER_MS (1000 * (PROVCAP_HEARTBEAT_SECONDS + 1))
/* How often in a row reading may find only the records of that reading. */
#define ECHOES_MAX 3

/* A record that waits to be posted. */
struct line {
	size_t end; /* in the text */
	struct provcap_journal_position after;
};

struct shipper {
	const struct provcap_shipment *shipment;
	struct provcap_journal *journal;
	struct provcap_printer *printer;
	FILE *stream; /* fills @text */
	char *text;
	size_t size;
	GArray *lines;
	size_t post_size; /* as far as is known, the collector takes this much */
	gint64 due; /* when the lines must go */
	bool heard_others; /* since the last wait */
	int echoes;
};

static const struct line *line_at(const struct shipper *shipper, guint index)
{
	return &g_array_index(shipper->lines, struct line, index);
}

static bool post_lines(struct shipper *shipper, GError **error)
{
	const struct provcap_shipment *shipment = shipper->shipment;
	size_t start = 0;

	for (guint first = 0; first < shipper->lines->len;) {
		g_autoptr(GError) failure = NULL;
		enum provcap_delivery delivery;
		guint last = first;
		size_t size;

		while (last + 1 < shipper->lines->len &&
		       line_at(shipper, last + 1)->end - start <=
			       shipper->post_size)
			last++;
		size = line_at(shipper, last)->end - start;
		delivery = provcap_collector_post(shipment->collector,
						  shipper->text + start, size,
						  &failure);
		if (delivery == PROVCAP_TOO_LARGE && last > first) {
			shipper->post_size = size / 2;
			continue;
		}
		if (failure) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		if (!provcap_cursor_store(shipment->cursor_path,
					  &line_at(shipper, last)->after,
					  error))
			return false;
		start += size;
		first = last + 1;
	}
	g_array_set_size(shipper->lines, 0);
	rewind(shipper->stream);
	shipper->due = G_MAXINT64;
	return true;
}

static void add_line(struct shipper *shipper, const struct provcap_entry *entry)
{
	const struct provcap_event_info *info =
		provcap_event_info(entry->record->type);
	bool can_wait = info && provcap_class_is_sampleable(info->class);
	struct line line = { .after = *provcap_journal_tell(shipper->journal) };

	provcap_printer_print(shipper->printer, entry, shipper->stream);
	if (fflush(shipper->stream) != 0)
		g_error("out of memory");
	line.end = shipper->size;
	g_array_append_val(shipper->lines, line);
	shipper->due = MIN(shipper->due, g_get_monotonic_time() +
						 can_wait * LINGER_MS * 1000LL);
	shipper->heard_others |= entry->record->process.pid != (u32)getpid();
}

static bool catch_up(struct shipper *shipper, GError **error)
{
	const struct provcap_entry *entry;

	while ((entry = provcap_journal_next(shipper->journal, error))) {
		add_line(shipper, entry);
		if (shipper->size >= POST_SIZE && !post_lines(shipper, error))
			return false;
	}
	if (*error)
		return false;
	return (!shipper->shipment->once &&
		g_get_monotonic_time() < shipper->due) ||
	       post_lines(shipper, error);
}

static void await_change(const struct shipper *shipper, int changes)
{
	struct pollfd source = { .fd = changes, .events = POLLIN };
	gint64 left = (shipper->due - g_get_monotonic_time()) / 1000;
	char events[4096];

	/* Network filesystems report no changes, so look now and then anyway. */
	poll(&source, 1, (int)CLAMP(left, 0, LINGER_MS) + 1);
	while (read(changes, events, sizeof(events)) > 0)
		;
}

static bool follow(struct shipper *shipper, GError **error)
{
	const char *folder = shipper->shipment->folder;
	int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (changes < 0 || inotify_add_watch(changes, folder, IN_MODIFY) < 0)
		(void)provcap_fail(error, "cannot watch %s: %m", folder);
	while (!*error && catch_up(shipper, error)) {
		shipper->echoes = shipper->heard_others ? 0 :
							  shipper->echoes + 1;
		shipper->heard_others = false;
		await_change(shipper, changes);
		/* With no flow cache, each read of the journal is itself a change. */
		if (shipper->echoes >= ECHOES_MAX)
			await_change(shipper, changes);
	}
	if (changes >= 0)
		close(changes);
	return false;
}

/* Earlier records of the cursor's segment tell which program a process runs. */
static bool resume(struct shipper *shipper, GError **error)
{
	const struct provcap_shipment *shipment = shipper->shipment;
	const struct provcap_journal_position *at =
		provcap_journal_tell(shipper->journal);
	const struct provcap_entry *entry;
	struct provcap_journal_position place;

	/* Find out before anything is posted whether the cursor can be stored. */
	if (!provcap_cursor_load(shipment->cursor_path, &place, error) ||
	    !provcap_cursor_store(shipment->cursor_path, &place, error))
		return false;
	if (!place.segment)
		return true;
	if (!provcap_journal_resume(shipper->journal, &place)) {
		shipment->warn(
			NULL,
			"the journal no longer has the last record that was shipped; starting from its oldest",
			false);
		return true;
	}
	provcap_journal_rewind_segment(shipper->journal);
	while ((at->batch < place.batch ||
		(at->batch == place.batch && at->offset < place.offset)) &&
	       (entry = provcap_journal_next(shipper->journal, error)))
		provcap_printer_print(shipper->printer, entry, NULL);
	return !*error;
}

/* Unless it is for once, this returns only with an error. */
bool provcap_ship(const struct provcap_shipment *shipment, GError **error)
{
	struct shipper shipper = {
		.shipment = shipment,
		.journal = provcap_journal_open(shipment->folder,
						shipment->warn, NULL, error),
		.printer = provcap_printer_new(shipment->format, NULL),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct line)),
		.post_size = 2UL * POST_SIZE,
		.due = G_MAXINT64,
	};
	bool shipped;

	shipper.stream = open_memstream(&shipper.text, &shipper.size);
	if (!shipper.stream)
		g_error("out of memory");
	shipped = shipper.journal && resume(&shipper, error) &&
		  (shipment->once ? catch_up : follow)(&shipper, error);
	fclose(shipper.stream);
	free(shipper.text);
	g_array_unref(shipper.lines);
	provcap_printer_free(shipper.printer);
	provcap_journal_close(shipper.journal);
	return shipped;
}
