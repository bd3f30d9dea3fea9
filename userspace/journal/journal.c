// SPDX-License-Identifier: GPL-2.0
#include "encoding.h"
#include "journal.h"
#include "walk.h"

struct provcap_journal {
	struct provcap_walk walk;
	provcap_journal_warn *warn;
	void *context;
	struct provcap_journal_position place;
	struct provcap_entry entry;
	char *unclean; /* a warning that a later batch of this load withdraws */
	size_t size; /* of @records */
	u64 loss[64];
	u64 records[PROVCAP_BATCH_MAX / sizeof(u64)];
};

struct provcap_journal *provcap_journal_open(const char *folder,
					     provcap_journal_warn *warn,
					     void *context, GError **error)
{
	struct provcap_journal *journal = g_new0(struct provcap_journal, 1);

	journal->warn = warn;
	journal->context = context;
	journal->entry.origin = &journal->walk.segment.header.origin;
	if (provcap_walk_start(&journal->walk, folder, 0, error))
		return journal;
	provcap_journal_close(journal);
	return NULL;
}

void provcap_journal_close(struct provcap_journal *journal)
{
	if (!journal)
		return;
	provcap_walk_finish(&journal->walk);
	g_free(journal->unclean);
	g_free(journal);
}

static void warn_of_damage(const struct provcap_journal *journal, u64 from,
			   u64 to)
{
	g_autofree char *message = g_strdup_printf(
		"%s is damaged at byte %llu, up to byte %llu; what is intact is still read",
		journal->walk.path, from, to);

	journal->warn(journal->context, message, true);
}

static void note_unclean_end(struct provcap_journal *journal)
{
	const struct provcap_walk *walk = &journal->walk;

	if (provcap_segment_ends_damaged(&walk->segment))
		warn_of_damage(journal, walk->from, walk->to);
	if (!journal->unclean)
		journal->unclean = g_strdup_printf(
			"%s ended uncleanly, as by a kill or a power cut; it is whole up to byte %llu",
			walk->path, walk->from);
}

/* A recorder that goes on in the same load counts whatever was missed. */
static void settle_unclean_end(struct provcap_journal *journal, bool resumed)
{
	if (journal->unclean && !resumed)
		journal->warn(journal->context, journal->unclean, false);
	g_clear_pointer(&journal->unclean, g_free);
}

static bool take_batch(struct provcap_journal *journal, GError **error)
{
	const struct provcap_walk *walk = &journal->walk;
	const struct provcap_batch *batch = &walk->batch;
	struct provcap_journal_position *place = &journal->place;

	if (!provcap_batch_is_decodable(batch, error))
		return false;
	settle_unclean_end(journal,
			   place->load_id == journal->entry.origin->load_id);
	place->segment = walk->number;
	place->batch = batch->offset;
	memcpy(place->digest, batch->header.digest, sizeof(place->digest));
	place->offset = 0;
	journal->size = batch->header.records_size;
	if (!provcap_batch_decode(batch, journal->records)) {
		warn_of_damage(journal, batch->offset, walk->segment.offset);
		journal->size = 0;
	}
	return true;
}

/* Returns false at the end, or after an error. */
static bool find_records(struct provcap_journal *journal, GError **error)
{
	struct provcap_walk *walk = &journal->walk;

	while (journal->place.offset >= journal->size) {
		switch (provcap_walk_next(walk, error)) {
		case PROVCAP_WALK_BATCH:
			if (!take_batch(journal, error))
				return false;
			break;
		case PROVCAP_WALK_DAMAGE:
			warn_of_damage(journal, walk->from, walk->to);
			break;
		case PROVCAP_WALK_UNCLEAN:
			note_unclean_end(journal);
			break;
		case PROVCAP_WALK_END:
			settle_unclean_end(journal, false);
			return false;
		case PROVCAP_WALK_FAILED:
			return false;
		}
	}
	return true;
}

/*
 * The next record, which lasts until the next call. NULL is an error or the end;
 * after the end, a later call gives what has been written since.
 */
const struct provcap_entry *
provcap_journal_next(struct provcap_journal *journal, GError **error)
{
	struct provcap_journal_position *place = &journal->place;
	const struct provcap_record *record;

	if (!find_records(journal, error))
		return NULL;
	record = (void *)journal->records + place->offset;
	journal->entry.record = record;
	if (record->flags & PROVCAP_RECORD_ADDED) {
		place->offset += record->size;
		return &journal->entry;
	}
	/* A recorder accounts for every number, so a jump is harm done since. */
	if (place->next_seq && record->seq > place->next_seq &&
	    place->load_id == journal->entry.origin->load_id) {
		provcap_record_make_loss((void *)journal->loss, place->next_seq,
					 record->seq - place->next_seq,
					 record->time, "damaged");
		journal->entry.record = (void *)journal->loss;
		place->next_seq = record->seq;
		return &journal->entry;
	}
	place->offset += record->size;
	place->load_id = journal->entry.origin->load_id;
	place->next_seq = provcap_record_next_seq(record);
	return &journal->entry;
}

/* For a command that has read to the end, and has no use for an empty journal. */
bool provcap_journal_has_records(const struct provcap_journal *journal,
				 GError **error)
{
	return journal->place.next_seq ||
	       provcap_fail(
		       error,
		       "the journal %s is empty: record into it first with 'provcap record -o DIR'",
		       journal->walk.folder);
}

const struct provcap_journal_position *
provcap_journal_tell(const struct provcap_journal *journal)
{
	return &journal->place;
}

static void start_at(struct provcap_journal *journal, u64 segment)
{
	g_autofree char *folder = g_strdup(journal->walk.folder);

	provcap_walk_finish(&journal->walk);
	provcap_walk_start(&journal->walk, folder, segment, NULL);
	journal->place = (struct provcap_journal_position){ 0 };
	journal->size = 0;
}

static bool starts_record(const struct provcap_journal *journal, u64 offset)
{
	size_t at = 0;

	while (at < MIN(offset, journal->size))
		at += ((struct provcap_record *)((void *)journal->records + at))
			      ->size;
	return at == offset;
}

/*
 * Go on from @place. If the journal no longer has that batch, this returns false,
 * and reading starts from the beginning.
 */
bool provcap_journal_resume(struct provcap_journal *journal,
			    const struct provcap_journal_position *place)
{
	struct provcap_walk *walk = &journal->walk;

	start_at(journal, place->segment);
	if (provcap_walk_seek(walk, place->batch) &&
	    walk->number == place->segment &&
	    !memcmp(walk->batch.header.digest, place->digest,
		    sizeof(place->digest)) &&
	    take_batch(journal, NULL) &&
	    starts_record(journal, place->offset)) {
		journal->place = *place;
		return true;
	}
	start_at(journal, 0);
	return false;
}

/* Go back to where the running processes were last described. */
void provcap_journal_rewind_segment(struct provcap_journal *journal)
{
	start_at(journal, journal->place.segment);
}

/* From 0 to 1, taking all segments to be of one size. */
double provcap_journal_progress(const struct provcap_journal *journal)
{
	const struct provcap_walk *walk = &journal->walk;

	if (!walk->numbers->len || !walk->segment.size)
		return 0;
	return (walk->next +
		(double)walk->segment.offset / (double)walk->segment.size) /
	       walk->numbers->len;
}
