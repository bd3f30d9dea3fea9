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
#include <provcap/ioctl.h>
#include <stdlib.h>

#include "journal/cursor.h"
#include "journal/follower.h"
#include "shipper.h"

#define POST_SIZE 1000000
#define POST_SLACK \
	16384 /* so that the record which fills a post usually still fits */
#define LINGER_MS (1000 * (PROVCAP_HEARTBEAT_SECONDS + 1))

/* A record that waits to be posted. */
struct line {
	size_t end; /* its end, as an offset in the text */
	struct provcap_journal_cursor after;
};

struct shipper {
	/* Its time that is due is that by which the lines must be posted. */
	struct provcap_follower follower;
	const struct provcap_shipment *shipment;
	struct provcap_printer *printer;
	FILE *stream; /* fills @text */
	char *text;
	size_t size;
	GArray *lines;
	FILE *item_stream; /* fills @item, with the record that is being added */
	char *item;
	size_t item_size;
	size_t post_size; /* the most to post at once; lowered after HTTP 413 */
};

static const struct line *line_at(const struct shipper *shipper, guint index)
{
	return &g_array_index(shipper->lines, struct line, index);
}

/* Each of the @items starts with the separator. There are none if filters have left out all. */
enum provcap_delivery
provcap_shipment_post(const struct provcap_shipment *shipment,
		      const char *items, size_t size, GError **error)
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
		delivery = provcap_shipment_post(
			shipment, shipper->text + start, size, &failure);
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
	shipper->follower.due = G_MAXINT64;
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
			&(struct provcap_ship_item){
				shipper->item, record, NULL, id,
				entry->origin->host, entry->record->time });
	rewind(shipper->item_stream);
}

static void add_line(struct shipper *shipper, const struct provcap_entry *entry)
{
	const struct provcap_event_info *info =
		provcap_event_info(entry->record->type);
	bool can_wait = info && provcap_class_is_sampleable(info->class);
	struct line line = { .after.position = *provcap_journal_tell(
				     shipper->follower.journal) };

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
	shipper->follower.due =
		MIN(shipper->follower.due,
		    g_get_monotonic_time() + can_wait * LINGER_MS * 1000LL);
}

static bool take(struct provcap_follower *follower,
		 const struct provcap_entry *entry, GError **error)
{
	struct shipper *shipper = (struct shipper *)follower;

	add_line(shipper, entry);
	return shipper->size < POST_SIZE - POST_SLACK ||
	       post_lines(shipper, error);
}

static bool caught_up(struct provcap_follower *follower, GError **error)
{
	return (!follower->once && g_get_monotonic_time() < follower->due) ||
	       post_lines((struct shipper *)follower, error);
}

/* The printer learns from the records before the cursor which program each process runs. */
static bool resume(struct shipper *shipper, GError **error)
{
	struct provcap_journal *journal = shipper->follower.journal;
	const struct provcap_entry *entry;
	struct provcap_journal_cursor cursor;

	if (!provcap_cursor_resume(shipper->shipment->cursor_path, &cursor,
				   journal, shipper->shipment->warn, error))
		return false;
	while (provcap_position_is_after(&cursor.position,
					 provcap_journal_tell(journal)) &&
	       (entry = provcap_journal_next(journal, error)))
		provcap_printer_print(shipper->printer, entry, NULL);
	return !*error;
}

bool provcap_ship(const struct provcap_shipment *shipment, GError **error)
{
	struct shipper shipper = {
		.follower = { .folder = shipment->folder,
			      .journal = provcap_journal_open(shipment->folder,
							      shipment->warn,
							      NULL, error),
			      .warn = shipment->warn,
			      .once = shipment->once,
			      .take = take,
			      .caught_up = caught_up,
			      .due = G_MAXINT64 },
		.shipment = shipment,
		.printer = provcap_printer_new(shipment->format,
					       shipment->selection,
					       shipment->redactor),
		.lines = g_array_new(FALSE, FALSE, sizeof(struct line)),
		.post_size = POST_SIZE,
	};
	bool shipped;

	shipper.stream = open_memstream(&shipper.text, &shipper.size);
	shipper.item_stream = open_memstream(&shipper.item, &shipper.item_size);
	if (!shipper.stream || !shipper.item_stream)
		g_error("out of memory");
	shipped = shipper.follower.journal && resume(&shipper, error) &&
		  provcap_follow(&shipper.follower, error);
	fclose(shipper.stream);
	free(shipper.text);
	fclose(shipper.item_stream);
	free(shipper.item);
	g_array_unref(shipper.lines);
	provcap_printer_free(shipper.printer);
	provcap_journal_close(shipper.follower.journal);
	return shipped;
}
