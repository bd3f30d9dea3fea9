// SPDX-License-Identifier: GPL-2.0
/*
 * Writes the records of a journal again, through the recorder's own writer.
 *
 * Usage: rewrite SOURCE DIR [RECORDS_A_SEGMENT]
 *
 * Each batch of SOURCE becomes one batch of DIR, so its records are sealed no later than they
 * were. DIR is sealed if "provcap keygen" has prepared it.
 */
#include <err.h>
#include <sodium.h>
#include <stdlib.h>

#include "journal/encoding.h"
#include "journal/walk.h"
#include "journal/writer.h"

#define BATCH_SIZE (256 << 10)

static struct provcap_decoder decoder;
static struct provcap_writer *writer;
static struct provcap_origin origin;
static u64 count, records_a_segment = U64_MAX;
static GError *error;

static void must(bool done)
{
	if (!done)
		errx(1, "%s", error ? error->message : "a batch is damaged");
}

static void finish(void)
{
	must(!writer || provcap_writer_end_segment(writer, &error));
	provcap_writer_close(writer);
}

static void rewrite_batch(const struct provcap_walk *walk, const char *folder)
{
	const struct provcap_record *record;

	if (memcmp(&origin, &walk->segment.header.origin, sizeof(origin)) !=
	    0) {
		finish();
		origin = walk->segment.header.origin;
		writer = provcap_writer_open(folder, &origin, BATCH_SIZE,
					     &error);
		must(writer);
	}
	must(provcap_batch_decode(&decoder, &walk->batch));
	for (size_t at = decoder.size - walk->batch.header.records_size;
	     at < decoder.size; at += record->size) {
		record = (void *)decoder.records + at;
		provcap_writer_keep(writer, record);
		if (++count % records_a_segment == 0)
			must(provcap_writer_end_segment(writer, &error));
	}
	must(provcap_writer_flush(writer, &error));
}

int main(int argc, char **argv)
{
	enum provcap_walk_step step;
	struct provcap_walk walk;

	if (argc < 3 || sodium_init() < 0)
		errx(2, "give SOURCE and DIR");
	if (argc > 3)
		records_a_segment = strtoull(argv[3], NULL, 10);
	must(provcap_walk_start(&walk, argv[1], 0, &error));
	while ((step = provcap_walk_next(&walk, &error)) != PROVCAP_WALK_END) {
		must(step != PROVCAP_WALK_FAILED &&
		     step != PROVCAP_WALK_DAMAGE);
		if (step == PROVCAP_WALK_BATCH)
			rewrite_batch(&walk, argv[2]);
	}
	finish();
	provcap_walk_finish(&walk);
	return 0;
}
