// SPDX-License-Identifier: GPL-2.0
/*
 * Follows a journal, gathers its records into posts, and stores the cursor after
 * each.
 *
 * Posting causes file and network events of its own, both here and in a collector
 * on the same host. If their records triggered a post, the shipper would never be
 * idle. So records of the classes that can be sampled (file, network and ipc) wait
 * until they fill a post, until a record of another class arrives, as a heartbeat
 * does every few seconds, or for LINGER_MS at most.
 */
#include <errno.h>
#include <poll.h>
#include <provcap/ioctl.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "cursor.h"
#include "lineage.h"
#include "shipper.h"

#define POST_SIZE 1000000
#define POST_SLACK \
	16384 /* so that the record which fills a post usually still fits */
#define LINGER_MS (1000 * (PROVCAP_HEARTBEAT_SECONDS + 1))
/*
 * After this many passes in a row over the journal that found no record of another
 * process, the shipper assumes that its own reads are what wakes it.
 */
#define SELF_ONLY_PASSES_MAX 3
/* How often to look for a folder that is gone. */
#define ABSENT_MS 500

/* A record that waits to be posted. */
struct line {
	size_t end; /* its end, as an offset in the text */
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
	FILE *item_stream; /* fills @item, with the record that is being added */
	char *item;
	size_t item_size;
	size_t post_size; /* the most to post at once; lowered after HTTP 413 */
	gint64 due; /* the monotonic time by which the lines must be posted */
	bool saw_other_process; /* since the last wait */
	int self_only_passes;
	struct provcap_lineage lineage;
	int watch; /* inotify's for the folder: 0 at first, and -1 while it is gone */
};

static const struct line *line_at(const struct shipper *shipper, guint index)
{
	return &g_array_index(shipper->lines, struct line, index);
}

/* Each of the @items starts with the separator. There are none if filters have left out all. */
static enum provcap_delivery post(const struct provcap_shipment *shipment,
				  const char *items, size_t size,
				  GError **error)
{
	const struct provcap_protocol *protocol = shipment->protocol;
	g_autoptr(GString) body = g_string_new(protocol->start);
	size_t skipped = strlen(protocol->separator);

	if (!size)
		return PROVCAP_DELIVERED;
	g_string_append_len(body, items + skipped, (gssize)(size - skipped));
	g_string_append(body, protocol->end);
	return provcap_collector_post(shipment->collector, body->str, body->len,
				      error);
}

static bool post_lines(struct shipper *shipper, GError **error)
{
	const struct provcap_shipment *shipment = shipper->shipment;
	size_t frame = strlen(shipment->protocol->start) +
		       strlen(shipment->protocol->end);
	size_t start = 0;

	for (guint first = 0; first < shipper->lines->len;) {
		g_autoptr(GError) failure = NULL;
		enum provcap_delivery delivery;
		guint last = first;
		size_t size;

		while (last + 1 < shipper->lines->len &&
		       line_at(shipper, last + 1)->end - start + frame <=
			       shipper->post_size)
			last++;
		size = line_at(shipper, last)->end - start;
		delivery =
			post(shipment, shipper->text + start, size, &failure);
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

static void add_item(struct shipper *shipper, const struct provcap_entry *entry)
{
	const struct provcap_protocol *protocol = shipper->shipment->protocol;
	g_autofree char *id = g_strdup_printf("%016llx-%llu",
					      provcap_entry_stream(entry),
					      entry->record->seq);
	json_auto_t *record = NULL;

	if (fflush(shipper->item_stream) != 0)
		g_error("out of memory");
	shipper->item[shipper->item_size - 1] = '\0';
	if (protocol->needs_record)
		record = json_loads(shipper->item, JSON_ALLOW_NUL, NULL);
	fputs(protocol->separator, shipper->stream);
	protocol->print(shipper->stream,
			&(struct provcap_item){ shipper->item, record, NULL, id,
						entry->origin->host,
						entry->record->time });
	rewind(shipper->item_stream);
}

static void add_line(struct shipper *shipper, const struct provcap_entry *entry)
{
	const struct provcap_event_info *info =
		provcap_event_info(entry->record->type);
	bool can_wait = info && provcap_class_is_sampleable(info->class);
	struct line line = { .after = *provcap_journal_tell(shipper->journal) };

	if (provcap_printer_print(shipper->printer, entry,
				  shipper->item_stream))
		add_item(shipper, entry);
	if (fflush(shipper->stream) != 0)
		g_error("out of memory");
	line.end = shipper->size;
	/* A record that is left out only moves the cursor. */
	if (shipper->lines->len &&
	    line_at(shipper, shipper->lines->len - 1)->end == line.end)
		g_array_set_size(shipper->lines, shipper->lines->len - 1);
	g_array_append_val(shipper->lines, line);
	shipper->due = MIN(shipper->due, g_get_monotonic_time() +
						 can_wait * LINGER_MS * 1000LL);
	shipper->saw_other_process |= entry->record->process.pid !=
				      (u32)getpid();
}

static bool catch_up(struct shipper *shipper, GError **error)
{
	const struct provcap_entry *entry;

	while ((entry = provcap_journal_next(shipper->journal, error))) {
		add_line(shipper, entry);
		if (shipper->size >= POST_SIZE - POST_SLACK &&
		    !post_lines(shipper, error))
			return false;
	}
	/* A folder that is gone may be made anew, and watch_folder() waits for that. */
	if (!shipper->shipment->once &&
	    g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
		g_clear_error(error);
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

	/* inotify misses changes on network filesystems, so the wait has a timeout. */
	poll(&source, 1,
	     (int)CLAMP(left, 0, shipper->watch < 0 ? ABSENT_MS : LINGER_MS) +
		     1);
	while (read(changes, events, sizeof(events)) > 0)
		;
}

static void warn(const struct shipper *shipper, const char *what)
{
	g_autofree char *message =
		g_strconcat(shipper->shipment->folder, " ", what, NULL);

	shipper->shipment->warn(NULL, message, false);
}

/* Watch the folder that now has the journal's path, if there is one. */
static bool watch_folder(struct shipper *shipper, int changes, GError **error)
{
	const char *folder = shipper->shipment->folder;
	int watch = inotify_add_watch(
		changes, folder, IN_MODIFY | IN_MOVE_SELF | IN_DELETE_SELF);

	if (watch < 0 && errno != ENOENT)
		return provcap_fail(error, "cannot watch %s: %m", folder);
	if (shipper->watch > 0 && watch != shipper->watch) {
		inotify_rm_watch(changes, shipper->watch);
		warn(shipper,
		     "was moved or removed, with any records that were not yet shipped; following the journal that takes its place");
	}
	shipper->watch = watch;
	return true;
}

/* Ship what is new, from the start if another journal has replaced the last. */
static bool make_pass(struct shipper *shipper, GError **error)
{
	const struct provcap_journal_position *at =
		provcap_journal_tell(shipper->journal);

	if (provcap_lineage_is_broken(&shipper->lineage,
				      shipper->shipment->folder, at->segment)) {
		/* First read the rest of the old journal's open segment. */
		if (!catch_up(shipper, error))
			return false;
		warn(shipper,
		     "holds a new journal; shipping it from its oldest record");
		provcap_journal_rewind(shipper->journal);
	}
	return catch_up(shipper, error);
}

static bool follow(struct shipper *shipper, GError **error)
{
	int changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (changes < 0)
		return provcap_fail(error, "cannot watch %s: %m",
				    shipper->shipment->folder);
	while (watch_folder(shipper, changes, error) &&
	       make_pass(shipper, error)) {
		shipper->self_only_passes =
			shipper->saw_other_process ?
				0 :
				shipper->self_only_passes + 1;
		shipper->saw_other_process = false;
		await_change(shipper, changes);
		/*
		 * With the flow cache off, each read of the journal is recorded,
		 * which changes the journal and wakes us again. Skipping one wakeup
		 * breaks that loop.
		 */
		if (shipper->self_only_passes >= SELF_ONLY_PASSES_MAX)
			await_change(shipper, changes);
	}
	close(changes);
	provcap_lineage_clear(&shipper->lineage);
	return false;
}

/*
 * Moves to the stored cursor. The records before it in its segment are replayed
 * without output, because the printer learns from them which program each process
 * runs.
 */
static bool resume(struct shipper *shipper, GError **error)
{
	const struct provcap_shipment *shipment = shipper->shipment;
	const struct provcap_journal_position *at =
		provcap_journal_tell(shipper->journal);
	const struct provcap_entry *entry;
	struct provcap_journal_position cursor;

	/* Find out before anything is posted whether the cursor can be stored. */
	if (!provcap_cursor_load(shipment->cursor_path, &cursor, error) ||
	    !provcap_cursor_store(shipment->cursor_path, &cursor, error))
		return false;
	if (!cursor.segment)
		return true;
	if (!provcap_journal_resume(shipper->journal, &cursor)) {
		shipment->warn(
			NULL,
			"the journal no longer has the last record that was shipped, because it was replaced or its old segments were removed; records may have been missed; starting from its oldest",
			false);
		return true;
	}
	provcap_journal_rewind_segment(shipper->journal);
	while ((at->batch < cursor.batch ||
		(at->batch == cursor.batch && at->offset < cursor.offset)) &&
	       (entry = provcap_journal_next(shipper->journal, error)))
		provcap_printer_print(shipper->printer, entry, NULL);
	return !*error;
}

bool provcap_ship(const struct provcap_shipment *shipment, GError **error)
{
	struct shipper shipper = {
		.shipment = shipment,
		.journal = provcap_journal_open(shipment->folder,
						shipment->warn, NULL, error),
		.printer = provcap_printer_new(shipment->format,
					       shipment->selection,
					       shipment->redactor),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct line)),
		.post_size = POST_SIZE,
		.due = G_MAXINT64,
	};
	bool shipped;

	shipper.stream = open_memstream(&shipper.text, &shipper.size);
	shipper.item_stream = open_memstream(&shipper.item, &shipper.item_size);
	if (!shipper.stream || !shipper.item_stream)
		g_error("out of memory");
	shipped = shipper.journal && resume(&shipper, error) &&
		  (shipment->once ? catch_up : follow)(&shipper, error);
	fclose(shipper.stream);
	free(shipper.text);
	fclose(shipper.item_stream);
	free(shipper.item);
	g_array_unref(shipper.lines);
	provcap_printer_free(shipper.printer);
	provcap_journal_close(shipper.journal);
	return shipped;
}
