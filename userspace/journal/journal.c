// SPDX-License-Identifier: GPL-2.0
/*
 * Reads a journal record by record. It decodes the batches that walk.c finds,
 * warns of damage, and makes a sensor.lost for the records that damage has
 * destroyed, or that were in segments that are gone.
 */
#include "encoding.h"
#include "journal.h"
#include "walk.h"

struct provcap_journal {
	struct provcap_walk walk;
	struct provcap_journal_listener listener;
	struct provcap_journal_position position;
	struct provcap_entry entry;
	/* Held back, and dropped if the next batch is from the same load. */
	char *unclean_warning;
	u64 last_time; /* of the last record */
	bool after_removal; /* segments are missing before the next record */
	bool has_skipped; /* some segments */
	u64 loss[64];
	struct provcap_decoder decoder;
};

struct provcap_journal *provcap_journal_open(const char *folder,
					     provcap_journal_warn *warn,
					     void *context, GError **error)
{
	struct provcap_journal *journal = g_new0(struct provcap_journal, 1);

	journal->listener = (struct provcap_journal_listener){ warn, context };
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
	provcap_decoder_clear(&journal->decoder);
	g_free(journal->unclean_warning);
	g_free(journal);
}

static void warn_of_damage(const struct provcap_journal *journal, u64 from,
			   u64 to)
{
	g_autofree char *message = g_strdup_printf(
		"%s is damaged at byte %llu, up to byte %llu; what is intact is still read",
		journal->walk.path, from, to);

	journal->listener.warn(journal->listener.context, message, true);
}

static void defer_unclean_warning(struct provcap_journal *journal)
{
	struct provcap_walk *walk = &journal->walk;

	if (provcap_segment_ends_damaged(&walk->segment))
		warn_of_damage(journal, walk->from, walk->to);
	if (!journal->unclean_warning)
		journal->unclean_warning =
			provcap_walk_explain_end(walk, journal->last_time);
}

/*
 * Give the deferred warning of an unclean end, unless recording @resumed in the
 * same load of the module. In that case the next recorder has counted any
 * records that were missed.
 */
static void resolve_unclean_warning(struct provcap_journal *journal,
				    bool resumed)
{
	if (journal->unclean_warning && !resumed)
		journal->listener.warn(journal->listener.context,
				       journal->unclean_warning, false);
	g_clear_pointer(&journal->unclean_warning, g_free);
}

static void warn_of_removal(struct provcap_journal *journal)
{
	struct provcap_walk *walk = &journal->walk;
	g_autofree char *which =
		walk->first_missing == walk->last_missing ?
			g_strdup_printf("segment %llu", walk->first_missing) :
			g_strdup_printf("segments %llu to %llu",
					walk->first_missing,
					walk->last_missing);
	g_autofree char *message = g_strdup_printf(
		"records are missing from %s: retention or someone else removed %s before they were read",
		walk->folder, which);

	journal->listener.warn(journal->listener.context, message, true);
	journal->after_removal = true;
	walk->first_missing = walk->last_missing = 0;
}

static bool load_batch(struct provcap_journal *journal, GError **error)
{
	struct provcap_walk *walk = &journal->walk;
	const struct provcap_batch *batch = &walk->batch;
	struct provcap_journal_position *position = &journal->position;

	if (!provcap_batch_is_decodable(batch, error))
		return false;
	resolve_unclean_warning(
		journal, position->load_id == journal->entry.origin->load_id);
	if (walk->first_missing)
		warn_of_removal(journal);
	if (walk->has_skipped) {
		position->next_seq = 0;
		journal->has_skipped = true;
		walk->has_skipped = false;
	}
	if (!batch->is_short) {
		position->segment = walk->number;
		position->batch = batch->offset;
		memcpy(position->digest, batch->header.digest,
		       sizeof(position->digest));
		position->offset = 0;
	}
	if (!provcap_batch_decode(&journal->decoder, batch))
		warn_of_damage(journal, batch->offset, walk->segment.offset);
	return true;
}

/* Returns false at the end, or after an error. */
static bool find_records(struct provcap_journal *journal, GError **error)
{
	struct provcap_walk *walk = &journal->walk;

	while (journal->position.offset >= journal->decoder.size) {
		switch (provcap_walk_next(walk, error)) {
		case PROVCAP_WALK_BATCH:
			if (!load_batch(journal, error))
				return false;
			break;
		case PROVCAP_WALK_DAMAGE:
			warn_of_damage(journal, walk->from, walk->to);
			break;
		case PROVCAP_WALK_UNCLEAN:
			defer_unclean_warning(journal);
			break;
		case PROVCAP_WALK_END:
			resolve_unclean_warning(journal, false);
			return false;
		case PROVCAP_WALK_FAILED:
			return false;
		}
	}
	return true;
}

/*
 * Returns the next record, which is valid until the next call, or NULL after an
 * error or at the end. After the end, a later call returns whatever has been
 * written since.
 */
const struct provcap_entry *
provcap_journal_next(struct provcap_journal *journal, GError **error)
{
	struct provcap_journal_position *position = &journal->position;
	const struct provcap_record *record;

	if (!find_records(journal, error))
		return NULL;
	record = (void *)journal->decoder.records + position->offset;
	journal->entry.record = record;
	journal->last_time = record->time;
	if (record->flags & PROVCAP_RECORD_ADDED) {
		position->offset += record->size;
		return &journal->entry;
	}
	/*
	 * A recorder writes either a record or a sensor.lost for every number,
	 * so a jump means that the journal was damaged afterwards, or that
	 * segments were removed.
	 */
	if (position->next_seq && record->seq > position->next_seq &&
	    position->load_id == journal->entry.origin->load_id) {
		provcap_record_make_loss(
			(void *)journal->loss, position->next_seq,
			record->seq - position->next_seq, record->time,
			journal->after_removal ? "removed" : "damaged");
		journal->entry.record = (void *)journal->loss;
		position->next_seq = record->seq;
		return &journal->entry;
	}
	position->offset += record->size;
	journal->after_removal = false;
	position->load_id = journal->entry.origin->load_id;
	position->next_seq = provcap_record_next_seq(record);
	return &journal->entry;
}

/*
 * Fail with a message for the user if the journal was empty. Call this after
 * reading to the end.
 */
bool provcap_journal_has_records(const struct provcap_journal *journal,
				 GError **error)
{
	return journal->position.next_seq || journal->has_skipped ||
	       journal->walk.has_skipped ||
	       provcap_fail(
		       error,
		       "the journal %s is empty: record into it first with 'provcap record -o DIR'",
		       journal->walk.folder);
}

struct provcap_journal_listener
provcap_journal_listen(struct provcap_journal *journal,
		       struct provcap_journal_listener listener)
{
	struct provcap_journal_listener earlier = journal->listener;

	journal->listener = listener;
	return earlier;
}

/* From now on, read only the segments for whose numbers @wanted returns true. */
void provcap_journal_choose(struct provcap_journal *journal,
			    provcap_segment_choice *wanted, void *context)
{
	journal->walk.wanted = wanted;
	journal->walk.context = context;
}

/* The current position, which provcap_journal_resume() can return to. */
const struct provcap_journal_position *
provcap_journal_tell(const struct provcap_journal *journal)
{
	return &journal->position;
}

/* Go to the start of @segment or, if that is gone, of the oldest that the folder has after it. */
void provcap_journal_rewind(struct provcap_journal *journal, u64 segment)
{
	g_autofree char *folder = g_strdup(journal->walk.folder);

	provcap_walk_finish(&journal->walk);
	provcap_walk_start(&journal->walk, folder, segment, NULL);
	journal->position = (struct provcap_journal_position){ 0 };
	journal->decoder.size = 0;
	journal->after_removal = false;
}

static bool starts_record(const struct provcap_journal *journal, u64 offset)
{
	size_t at = 0;

	while (at < MIN(offset, journal->decoder.size))
		at += ((struct provcap_record
				*)((void *)journal->decoder.records + at))
			      ->size;
	return at == offset;
}

/* Read on in the run whose first batch has been loaded, until it has @size bytes of records. */
static bool load_run(struct provcap_journal *journal, u64 size)
{
	while (journal->decoder.size < size) {
		if (provcap_walk_next(&journal->walk, NULL) !=
			    PROVCAP_WALK_BATCH ||
		    !journal->walk.batch.is_short ||
		    !provcap_batch_decode(&journal->decoder,
					  &journal->walk.batch))
			return false;
	}
	return true;
}

/*
 * Continue reading from @position. If the journal no longer has that batch,
 * this returns false, and reading starts from the beginning.
 */
bool provcap_journal_resume(struct provcap_journal *journal,
			    const struct provcap_journal_position *position)
{
	struct provcap_walk *walk = &journal->walk;

	provcap_journal_rewind(journal, position->segment);
	if (provcap_walk_seek(walk, position->batch) &&
	    walk->number == position->segment &&
	    !memcmp(walk->batch.header.digest, position->digest,
		    sizeof(position->digest)) &&
	    load_batch(journal, NULL) && load_run(journal, position->offset) &&
	    starts_record(journal, position->offset)) {
		journal->position = *position;
		return true;
	}
	provcap_journal_rewind(journal, 0);
	return false;
}

/*
 * Estimate how much has been read, from 0 to 1, as if all segments had the same
 * size.
 */
double provcap_journal_progress(const struct provcap_journal *journal)
{
	const struct provcap_walk *walk = &journal->walk;

	if (!walk->numbers->len || !walk->segment.size)
		return 0;
	return (walk->next +
		(double)walk->segment.offset / (double)walk->segment.size) /
	       walk->numbers->len;
}
