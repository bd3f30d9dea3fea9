// SPDX-License-Identifier: GPL-2.0
/*
 * Appends the records of a made-up build to a journal, through the recorder's
 * own writer.
 *
 * Usage: synthesize DIR JOBS [BATCH_BYTES [BATCHES_A_SEGMENT [FIRST_JOB]]]
 *
 * Job N is ten records: a compiler reads /src/N.c and three headers, and writes
 * /out/N.o. If BATCHES_A_SEGMENT is negative, the last segment is left as a
 * killed recorder leaves it. If JOBS is zero, the journal instead gets records
 * of every type, and of one unknown type.
 */
#include <err.h>
#include <sodium.h>
#include <stdlib.h>

#include "journal/writer.h"

#define RECORDS_A_JOB 10
#define START_TIME (1700000000 * NSEC_PER_SEC)

static struct provcap_writer *writer;
static struct provcap_record *record;
static long batches, batches_a_segment;
static u64 seq;

static void must(bool done, GError *const *error)
{
	if (!done)
		errx(1, "%s", (*error)->message);
}

static void begin(u16 type, const struct provcap_process *process)
{
	GError *error = NULL;

	if (record)
		provcap_writer_keep(writer, record);
	while (!(record = provcap_writer_room(writer)))
		must(++batches % labs(batches_a_segment) ?
			     provcap_writer_flush(writer, &error) :
			     provcap_writer_end_segment(writer, &error),
		     &error);
	seq++;
	*record = (struct provcap_record){
		.size = sizeof(*record),
		.header_size = sizeof(*record),
		.type = type,
		.seq = seq,
		.time = START_TIME + seq * 1000000,
		.process = *process,
	};
}

static void add_process(u16 id, const struct provcap_process *process)
{
	struct provcap_node node = provcap_process_node(process);

	provcap_record_append(record, id, 0, &node, sizeof(node));
}

static void use_file(u16 type, const struct provcap_process *process,
		     const char *folder, long number, const char *suffix)
{
	struct provcap_node node = { .kind = PROVCAP_NODE_FILE,
				     .volume = g_str_hash(folder),
				     .number = number };
	char path[64];

	begin(type, process);
	provcap_record_append(record, PROVCAP_FIELD_FILE, 0, &node,
			      sizeof(node));
	provcap_record_append(record, PROVCAP_FIELD_PATH, 0, path,
			      snprintf(path, sizeof(path), "%s%ld%s", folder,
				       number, suffix));
}

static void add_job(long job)
{
	const struct provcap_process make = { .pid = 1, .comm = "make" };
	struct provcap_process copy = { .start_time = job + 1,
					.pid = 2 + job % 30000,
					.comm = "make" };
	struct provcap_process compiler = { .start_time = copy.start_time,
					    .exec_count = 1,
					    .pid = copy.pid,
					    .comm = "cc" };

	begin(PROVCAP_EVENT_PROCESS_FORK, &make);
	add_process(PROVCAP_FIELD_CHILD, &copy);
	use_file(PROVCAP_EVENT_PROCESS_EXEC, &compiler, "/usr/bin/cc", 1, "");
	add_process(PROVCAP_FIELD_PREVIOUS, &copy);
	provcap_record_append(record, PROVCAP_FIELD_ARGV, 0, "cc\0-c", 6);
	use_file(PROVCAP_EVENT_FILE_OPEN, &compiler, "/src/", job, ".c");
	use_file(PROVCAP_EVENT_FILE_READ, &compiler, "/src/", job, ".c");
	for (int i = 0; i < 3; i++)
		use_file(PROVCAP_EVENT_FILE_READ, &compiler, "/include/",
			 (job * 7 + i) % 100, ".h");
	use_file(PROVCAP_EVENT_FILE_CREATE, &compiler, "/out/", job, ".o");
	use_file(PROVCAP_EVENT_FILE_WRITE, &compiler, "/out/", job, ".o");
	begin(PROVCAP_EVENT_PROCESS_EXIT, &compiler);
}

/*
 * Add two records of each type: one with no fields, and one with every field.
 */
static void add_every_type(void)
{
	const struct provcap_process process = { .pid = 1, .comm = "test" };
	const struct provcap_node node = { .kind = PROVCAP_NODE_FILE,
					   .number = 1 };

	for (int type = PROVCAP_EVENT_SENSOR_LOST + 1;
	     type <= PROVCAP_EVENT_LIMIT; type++) {
		begin(type, &process);
		begin(type, &process);
		for (int id = 1; id < PROVCAP_FIELD_LIMIT; id++)
			provcap_record_append(record, id, 0, &node,
					      sizeof(node));
	}
}

static long number_or(int argc, char **argv, int index, long otherwise)
{
	return index < argc ? strtol(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv)
{
	const struct provcap_origin origin = { { 1 }, 1, 2, "made-up" };
	long first = number_or(argc, argv, 5, 0);
	GError *error = NULL;

	if (argc < 3 || sodium_init() < 0)
		errx(2, "give DIR and JOBS");
	batches_a_segment = number_or(argc, argv, 4, 1000);
	writer = provcap_writer_open(argv[1], &origin,
				     number_or(argc, argv, 3, 1 << 18), &error);
	must(writer, &error);
	seq = first * RECORDS_A_JOB;
	for (long job = 0; job < number_or(argc, argv, 2, 0); job++)
		add_job(first + job);
	if (!record)
		add_every_type();
	provcap_writer_keep(writer, record);
	must(batches_a_segment < 0 ? provcap_writer_flush(writer, &error) :
				     provcap_writer_end_segment(writer, &error),
	     &error);
	provcap_writer_close(writer);
	return 0;
}
