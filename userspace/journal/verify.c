// SPDX-License-Identifier: GPL-2.0
/*
 * Verifies a journal: the hash chain of its batches and, given the verifier's
 * key, their seals and the key state.
 */
#include <fcntl.h>
#include <sodium.h>
#include <unistd.h>

#include "encoding.h"
#include "guard.h"
#include "keyfile.h"
#include "verify.h"
#include "walk.h"

#define LINES_MAX 20

struct verifier {
	struct provcap_verification *result;
	struct provcap_walk walk;
	const struct provcap_key *first_key; /* NULL if seals are not checked */
	struct provcap_key key;
	u64 state_serial; /* from the key state, or zero if that is unusable */

	struct provcap_batch_header last;
	u64 last_number; /* of its segment */
	u64 serial; /* of the last sealed batch */
	/* Damage since @last already accounts for a break in the chain. */
	bool after_damage;
	/*
	 * The message for damage among the batches that were never synced. A
	 * power cut can cause that, so it is a fault only if a later recorder
	 * has continued the journal, since that recorder would have truncated
	 * it.
	 */
	char *unsynced_hole;

	/*
	 * If the first batch is chained to one that is gone, these are the path
	 * of its segment and the digest of the missing batch, in hex.
	 */
	char *first_path;
	char first_previous[2 * PROVCAP_DIGEST_SIZE + 1]; /* or empty */
	bool removal_recorded; /* a sensor.retention has that digest */
	struct provcap_decoder decoder;
};

static void keep_line(GPtrArray *lines, char *line)
{
	if (lines->len < LINES_MAX)
		g_ptr_array_add(lines, line);
	else
		g_free(line);
}

#define remark(verifier, ...) \
	keep_line((verifier)->result->remarks, g_strdup_printf(__VA_ARGS__))
#define fault(verifier, ...)                \
	((verifier)->result->fault_count++, \
	 keep_line((verifier)->result->faults, g_strdup_printf(__VA_ARGS__)))

static void fault_in_batch(struct verifier *verifier, const char *what)
{
	fault(verifier, "%s: the batch at byte %llu %s", verifier->walk.path,
	      verifier->walk.batch.offset, what);
}

/*
 * Check that the key state derives from the verifier's key. It is read before
 * the batches, because a running recorder could otherwise advance it past the
 * last batch that was read.
 */
static bool check_state(struct verifier *verifier, const char *folder,
			GError **error)
{
	struct provcap_key state, expected = *verifier->first_key;
	g_autoptr(GError) failure = NULL;
	int fd = provcap_key_state_open(folder, O_RDONLY, &state, &failure);

	if (fd < 0) {
		if (failure)
			fault(verifier, "%s", failure->message);
		else
			fault(verifier,
			      "%s: the key state is missing, so the journal's end may have been cut off, or it was never sealed",
			      folder);
		return true;
	}
	close(fd);
	if (memcmp(state.id, expected.id, sizeof(state.id)) != 0)
		return provcap_fail(
			error,
			"%s does not belong to this key: the key is another journal's, or the journal was replaced",
			folder);
	provcap_key_advance(&expected, state.serial);
	if (sodium_memcmp(&state, &expected, sizeof(state)) == 0)
		verifier->state_serial = state.serial;
	else
		fault(verifier, "%s: the key state is forged or damaged",
		      folder);
	return true;
}

/*
 * Check that the batch follows the previous one, and is in the right segment.
 */
static void check_chain(struct verifier *verifier)
{
	const struct provcap_walk *walk = &verifier->walk;
	const struct provcap_batch_header *header = &walk->batch.header;
	bool new_segment = walk->number != verifier->last_number;

	if (new_segment && !walk->segment.damaged &&
	    walk->segment.header.number != walk->number)
		fault(verifier, "%s: it was written as segment %llu",
		      walk->path, walk->segment.header.number);
	if (verifier->after_damage)
		return;
	if (verifier->result->batches &&
	    memcmp(header->previous, verifier->last.digest,
		   sizeof(header->previous)) != 0)
		fault_in_batch(
			verifier,
			"does not follow the one before it: batches were removed, moved or replaced");
	else if (new_segment != !!(header->flags & PROVCAP_BATCH_FIRST))
		fault_in_batch(verifier, "is not where its segment began");
}

/*
 * Check the batch's seal, and that its serial is the next in order. Serials
 * start at 1, and may jump only after damage or where the earliest segments are
 * gone.
 */
static void check_seal(struct verifier *verifier)
{
	const struct provcap_batch_header *header =
		&verifier->walk.batch.header;
	bool may_jump = verifier->after_damage || (!verifier->result->batches &&
						   *verifier->first_previous);
	u8 seal[PROVCAP_SEAL_SIZE];

	if (!header->serial) {
		if (verifier->serial && verifier->last.serial)
			fault_in_batch(verifier,
				       "has no seal, and earlier ones have");
		return;
	}
	if (header->serial < verifier->key.serial)
		verifier->key = *verifier->first_key;
	provcap_key_advance(&verifier->key, header->serial);
	provcap_key_seal(&verifier->key, header->digest, seal);
	if (sodium_memcmp(seal, header->seal, sizeof(seal)) != 0)
		fault_in_batch(verifier, "has a false seal");
	else if (header->serial != verifier->serial + 1 && !may_jump)
		fault(verifier,
		      "%s: the batch at byte %llu has seal %llu where %llu is due: batches were removed, or sealed again",
		      verifier->walk.path, verifier->walk.batch.offset,
		      header->serial, verifier->serial + 1);
	verifier->serial = header->serial;
}

static void read_records(struct verifier *verifier)
{
	const struct provcap_batch *batch = &verifier->walk.batch;
	struct provcap_decoder *decoder = &verifier->decoder;
	const struct provcap_record *record;

	if (!provcap_batch_is_decodable(batch, NULL))
		return;
	if (!provcap_batch_decode(decoder, batch)) {
		fault_in_batch(verifier, "does not hold records");
		return;
	}
	for (size_t offset = decoder->size - batch->header.records_size;
	     offset < decoder->size; offset += record->size) {
		g_autofree char *digest = NULL;

		record = (void *)decoder->records + offset;
		verifier->result->last_time = record->time;
		if (record->type != PROVCAP_EVENT_SENSOR_RETENTION)
			continue;
		digest = provcap_record_dup_text(record,
						 PROVCAP_FIELD_SEGMENT_DIGEST);
		verifier->removal_recorded |=
			!g_strcmp0(digest, verifier->first_previous);
	}
}

/* Report a pending hole: as a remark at the journal's end, else as a fault. */
static void report_hole(struct verifier *verifier, bool is_last)
{
	if (verifier->unsynced_hole && is_last)
		remark(verifier,
		       "%s, after the last synced batch, as a power cut can leave them",
		       verifier->unsynced_hole);
	else if (verifier->unsynced_hole)
		fault(verifier, "%s", verifier->unsynced_hole);
	g_clear_pointer(&verifier->unsynced_hole, g_free);
}

static void check_batch(struct verifier *verifier)
{
	const struct provcap_walk *walk = &verifier->walk;
	const struct provcap_batch_header *header = &walk->batch.header;
	struct provcap_verification *result = verifier->result;

	if (!result->batches &&
	    !sodium_is_zero(header->previous, sizeof(header->previous))) {
		verifier->first_path = g_strdup(walk->path);
		sodium_bin2hex(verifier->first_previous,
			       sizeof(verifier->first_previous),
			       header->previous, sizeof(header->previous));
	}
	if (walk->number != verifier->last_number && !verifier->after_damage)
		report_hole(verifier, false);
	check_chain(verifier);
	if (verifier->first_key)
		check_seal(verifier);
	read_records(verifier);
	result->segments += walk->number != verifier->last_number;
	result->batches++;
	result->sealed += header->serial != 0;
	result->unsynced += verifier->state_serial &&
			    header->serial >= verifier->state_serial;
	verifier->last = *header;
	verifier->last_number = walk->number;
	verifier->after_damage = false;
}

static void check_damage(struct verifier *verifier)
{
	const struct provcap_walk *walk = &verifier->walk;

	report_hole(verifier, false);
	verifier->unsynced_hole =
		g_strdup_printf("%s: bytes %llu to %llu are damaged or altered",
				walk->path, walk->from, walk->to);
	if (!verifier->state_serial || !verifier->serial ||
	    verifier->serial + 1 < verifier->state_serial ||
	    verifier->last_number != walk->number ||
	    verifier->last.flags & PROVCAP_BATCH_LAST)
		report_hole(verifier, false);
	verifier->after_damage = true;
}

static void check_ends(struct verifier *verifier, const char *folder)
{
	report_hole(verifier, true);
	if (verifier->state_serial > verifier->serial + 1)
		fault(verifier,
		      "%s: the key state has moved past seal %llu, and the journal ends at seal %llu: its end was cut off",
		      verifier->walk.path ?: folder, verifier->state_serial - 1,
		      verifier->serial);
	if (verifier->first_path && verifier->removal_recorded)
		remark(verifier,
		       "%s: the segments before it are gone. A retention note covers them, but root could have written that note",
		       verifier->first_path);
	else if (verifier->first_path)
		fault(verifier,
		      "%s: the segments before it are gone, and no retention note covers them",
		      verifier->first_path);
}

static bool check_all(struct verifier *verifier, const char *folder,
		      GError **error)
{
	if (!provcap_walk_start(&verifier->walk, folder, 0, error) ||
	    (verifier->first_key && !check_state(verifier, folder, error)))
		return false;
	for (;;) {
		switch (provcap_walk_next(&verifier->walk, error)) {
		case PROVCAP_WALK_BATCH:
			check_batch(verifier);
			break;
		case PROVCAP_WALK_DAMAGE:
			check_damage(verifier);
			break;
		case PROVCAP_WALK_UNCLEAN:
			/*
			 * This is only a remark. If batches were cut off here,
			 * the next batch or the key state shows that.
			 */
			keep_line(verifier->result->remarks,
				  provcap_walk_explain_end(
					  &verifier->walk,
					  verifier->result->last_time));
			if (!verifier->first_key &&
			    provcap_segment_ends_damaged(
				    &verifier->walk.segment))
				check_damage(verifier);
			break;
		case PROVCAP_WALK_END:
			check_ends(verifier, folder);
			return true;
		case PROVCAP_WALK_FAILED:
			return false;
		}
	}
}

/*
 * Verify the journal in @folder, and put the findings in @result. Returns false
 * only if it could not be checked at all. If @key is NULL, only the hash chain
 * is checked.
 */
bool provcap_verify(const char *folder, const struct provcap_key *key,
		    struct provcap_verification *result, GError **error)
{
	g_autofree struct verifier *verifier = g_new0(struct verifier, 1);
	bool checked;

	*result = (struct provcap_verification){
		.faults = g_ptr_array_new_with_free_func(g_free),
		.remarks = g_ptr_array_new_with_free_func(g_free),
	};
	verifier->result = result;
	verifier->first_key = key;
	provcap_guard_object(&verifier->key, sizeof(verifier->key));
	if (key)
		verifier->key = *key;
	checked = check_all(verifier, folder, error);
	provcap_walk_finish(&verifier->walk);
	provcap_decoder_clear(&verifier->decoder);
	g_free(verifier->unsynced_hole);
	g_free(verifier->first_path);
	return checked;
}

void provcap_verification_clear(struct provcap_verification *result)
{
	g_ptr_array_unref(result->faults);
	g_ptr_array_unref(result->remarks);
}
