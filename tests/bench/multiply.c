// SPDX-License-Identifier: GPL-2.0
/*
 * Makes a long journal out of a short recording, by playing it again and again on one host.
 *
 * Usage: multiply SOURCE DIR RECORDS [HOST]
 *
 * A process that the recording sees exit is a new one in each round, and so is each file that
 * it sees created, each pipe and each connection. The other processes run from the first round
 * to the last, as a server's daemons do, and each segment describes them again. If DIR has
 * records already, the journal goes on from there.
 */
#include <err.h>
#include <sodium.h>
#include <stdlib.h>

#include "journal/journal.h"
#include "journal/writer.h"

#define BATCH_SIZE (256 << 10)
#define SEGMENT_SIZE (16 << 20)
/* After so many rounds, a connection has the ports of an earlier one. */
#define PORT_CYCLE 64

static GPtrArray *records;
static GHashTable
	*mortal; /* processes, with no generation, and files that are made */
static GHashTable *programs; /* the last exec of each process that never exits */
static struct provcap_writer *writer;
static u64 seq, round_span, host_salt;

static void must(bool done, GError *const *error)
{
	if (!done)
		errx(1, "%s", (*error)->message);
}

static GBytes *key_of(struct provcap_node node)
{
	node.generation = node.kind == PROVCAP_NODE_PROCESS ? 0 :
							      node.generation;
	return g_bytes_new(&node, sizeof(node));
}

static void *look_up(GHashTable *table, struct provcap_node node)
{
	g_autoptr(GBytes) key = key_of(node);

	return g_hash_table_lookup(table, key);
}

static const struct provcap_node *node_in(const struct provcap_record *record,
					  u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	return field ? provcap_field_value(field) : NULL;
}

static void learn(const struct provcap_record *record)
{
	struct provcap_node process = provcap_process_node(&record->process);
	const struct provcap_node *file = node_in(record, PROVCAP_FIELD_FILE);

	if (record->type == PROVCAP_EVENT_PROCESS_EXIT)
		g_hash_table_add(mortal, key_of(process));
	if (file && (record->type == PROVCAP_EVENT_FILE_CREATE ||
		     record->type == PROVCAP_EVENT_FILE_MKDIR))
		g_hash_table_add(mortal, key_of(*file));
	if (record->type == PROVCAP_EVENT_PROCESS_EXEC ||
	    record->type == PROVCAP_EVENT_PROCESS_PRESENT)
		g_hash_table_insert(programs, key_of(process), (void *)record);
}

static void ignore_warning(void *context, const char *message, bool damage)
{
}

static struct provcap_origin read_source(const char *folder)
{
	GError *error = NULL;
	struct provcap_journal *journal =
		provcap_journal_open(folder, ignore_warning, NULL, &error);
	struct provcap_origin origin = { 0 };
	const struct provcap_entry *entry;

	must(journal, &error);
	while ((entry = provcap_journal_next(journal, &error))) {
		if (entry->record->type == PROVCAP_EVENT_SENSOR_LOST)
			continue;
		origin = *entry->origin;
		g_ptr_array_add(records,
				g_memdup2(entry->record, entry->record->size));
		learn(records->pdata[records->len - 1]);
	}
	must(!error && provcap_journal_has_records(journal, &error), &error);
	provcap_journal_close(journal);
	return origin;
}

/* A record, with what a round has to change in it worked out once. */
struct part {
	const struct provcap_record *record;
	bool is_mortal; /* its process */
	bool starts_daemon; /* it is played only in the first round */
	bool describes_daemon; /* it is played at the start of each segment */
	u64 mortal_fields; /* a bit for the position of each */
};

static struct part prepare(const struct provcap_record *record)
{
	struct provcap_node process = provcap_process_node(&record->process);
	const struct provcap_node *child = node_in(record, PROVCAP_FIELD_CHILD);
	const struct provcap_record *program = look_up(programs, process);
	struct part part = { .record = record,
			     .is_mortal = look_up(mortal, process) };
	const struct provcap_field *field;
	int position = 0;

	if (!part.is_mortal && program) {
		bool is_last = program->process.exec_count ==
			       process.generation;

		part.describes_daemon =
			record == program ||
			(is_last && record->type == PROVCAP_EVENT_FILE_MAP);
		part.starts_daemon = !is_last || part.describes_daemon;
	}
	part.starts_daemon |= record->type == PROVCAP_EVENT_PROCESS_PRESENT ||
			      (child && !look_up(mortal, *child));
	provcap_for_each_field(field, record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);
		const struct provcap_node *node = provcap_field_value(field);

		if (info && info->value == PROVCAP_VALUE_NODE &&
		    (node->kind > PROVCAP_NODE_DIRECTORY ||
		     look_up(mortal, *node)))
			part.mortal_fields |= 1ULL << position % 64;
		position++;
	}
	return part;
}

static u32 pid_in(u64 round, u32 pid)
{
	return round ? 100000 + (round * 1009 + pid) % 4000000 : pid;
}

static void renew(struct provcap_node *node, u64 round)
{
	if (node->kind == PROVCAP_NODE_PROCESS) {
		node->volume += round * round_span;
		node->number = pid_in(round, node->number);
	} else if (node->kind == PROVCAP_NODE_SOCKET) {
		node->generation += round % PORT_CYCLE * 0x9e3779b1;
	} else {
		node->generation += round * 0x9e3779b1;
	}
}

static void renew_fields(struct provcap_record *record, const struct part *part,
			 u64 round)
{
	const struct provcap_field *field;
	int position = 0;

	provcap_for_each_field(field, record) {
		u64 *value = (u64 *)provcap_field_value(field);

		if (part->mortal_fields >> position++ % 64 & 1)
			renew((struct provcap_node *)value, round);
		else if (field->id == PROVCAP_FIELD_SOCKET_INODE)
			*value += round * 100003;
		else if (field->id == PROVCAP_FIELD_HANDSHAKE)
			*value += (round + host_salt) * 0x9e3779b97f4a7c15;
	}
}

static struct provcap_record *play(const struct part *part, u64 round)
{
	struct provcap_record *record = provcap_writer_room(writer);

	memcpy(record, part->record, part->record->size);
	record->time += round * round_span;
	record->seq = record->flags & PROVCAP_RECORD_ADDED ? seq : ++seq;
	if (part->is_mortal) {
		record->process.start_time += round * round_span;
		record->process.pid = pid_in(round, record->process.pid);
		record->process.tid = pid_in(round, record->process.tid);
	}
	renew_fields(record, part, round);
	return record;
}

static void keep(const struct provcap_record *record)
{
	GError *error = NULL;

	provcap_writer_keep(writer, record);
	must(provcap_writer_room(writer) ||
		     provcap_writer_flush(writer, &error),
	     &error);
}

static void begin_segment(const GArray *parts, u64 time)
{
	GError *error = NULL;

	must(provcap_writer_end_segment(writer, &error), &error);
	for (guint i = 0; i < parts->len; i++) {
		const struct part *part = &g_array_index(parts, struct part, i);
		struct provcap_record *record;
		const struct provcap_field *previous;

		if (!part->describes_daemon)
			continue;
		record = play(part, 0);
		record->time = time;
		previous = provcap_record_find(record, PROVCAP_FIELD_PREVIOUS);
		if (previous) {
			record->type = PROVCAP_EVENT_PROCESS_PRESENT;
			((struct provcap_field *)previous)->id =
				PROVCAP_FIELD_PARENT;
		}
		keep(record);
	}
}

static u64 time_of(guint index)
{
	return ((const struct provcap_record *)records->pdata[index])->time;
}

/* Every round is whole, so the journal ends a little after @count records. */
static void multiply(u64 count)
{
	g_autoptr(GArray) parts =
		g_array_new(FALSE, FALSE, sizeof(struct part));

	for (guint i = 0; i < records->len; i++)
		g_array_append_vals(
			parts, (struct part[]){ prepare(records->pdata[i]) },
			1);
	round_span = time_of(records->len - 1) - time_of(0) + NSEC_PER_SEC;
	count += seq;
	/* No round has more numbers than this, so a later run begins with a later round. */
	for (u64 round = seq ? 2 * seq / MAX(records->len, 1) + 1 : 0;
	     seq < count; round++) {
		for (guint i = 0; i < parts->len; i++) {
			const struct part *part =
				&g_array_index(parts, struct part, i);
			u64 size = provcap_writer_extent(writer)->size;

			if (size >= SEGMENT_SIZE || (round && !i && !size))
				begin_segment(parts,
					      time_of(i) + round * round_span);
			if (!round || !part->starts_daemon)
				keep(play(part, round));
		}
	}
}

int main(int argc, char **argv)
{
	struct provcap_origin origin;
	GError *error = NULL;

	if (argc < 4 || sodium_init() < 0)
		errx(2, "give SOURCE, DIR and RECORDS");
	records = g_ptr_array_new();
	mortal = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	programs = g_hash_table_new(g_bytes_hash, g_bytes_equal);
	origin = read_source(argv[1]);
	if (argc > 4) {
		g_strlcpy(origin.host, argv[4], sizeof(origin.host));
		crypto_generichash(origin.boot_id, sizeof(origin.boot_id),
				   (u8 *)argv[4], strlen(argv[4]), NULL, 0);
		memcpy(&host_salt, origin.boot_id, sizeof(host_salt));
	}
	writer = provcap_writer_open(argv[2], &origin, BATCH_SIZE, &error);
	must(writer, &error);
	seq = MAX(provcap_writer_resume_seq(writer), 1) - 1;
	multiply(strtoull(argv[3], NULL, 10));
	must(provcap_writer_end_segment(writer, &error), &error);
	provcap_writer_close(writer);
	return 0;
}
