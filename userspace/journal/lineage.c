// SPDX-License-Identifier: GPL-2.0
/* Remembers the ids of a journal's segments, and notices when they change. */
#include "lineage.h"

/* Returns the id of a segment, or NULL if it has no whole header. */
static void *read_id(const char *folder, u64 number)
{
	g_autofree char *path = provcap_segment_path(folder, number);
	struct provcap_segment segment;
	void *id = NULL;

	if (provcap_segment_open(&segment, path, NULL) && !segment.damaged)
		id = g_memdup2(segment.header.id, sizeof(segment.header.id));
	provcap_segment_close(&segment);
	return id;
}

static gboolean is_before(void *number, void *id, void *oldest)
{
	return *(u64 *)number < *(u64 *)oldest;
}

/*
 * Whether @folder now starts with a segment that was not there at the last call,
 * and that a reader which has @reached that number would never come to.
 */
bool provcap_lineage_is_broken(struct provcap_lineage *lineage,
			       const char *folder, u64 reached)
{
	g_autoptr(GArray) numbers = provcap_segment_list(folder, NULL);
	g_autofree void *id = NULL;
	bool broken = false;
	const void *known;
	u64 *oldest;

	if (!numbers || !numbers->len)
		return false;
	oldest = &g_array_index(numbers, u64, 0);
	id = read_id(folder, *oldest);
	if (lineage->ids && id && *oldest <= reached) {
		known = g_hash_table_lookup(lineage->ids, oldest);
		broken = !known ||
			 memcmp(known, id, PROVCAP_SEGMENT_ID_SIZE) != 0;
	}
	if (broken)
		provcap_lineage_clear(lineage);
	if (!lineage->ids)
		lineage->ids = g_hash_table_new_full(
			g_int64_hash, g_int64_equal, g_free, g_free);
	if (id)
		g_hash_table_foreach_remove(lineage->ids, is_before, oldest);
	for (guint i = 0; i < numbers->len; i++) {
		const u64 *number = &g_array_index(numbers, u64, i);
		void *new = g_hash_table_contains(lineage->ids, number) ?
				    NULL :
				    read_id(folder, *number);

		if (new)
			g_hash_table_insert(lineage->ids,
					    g_memdup2(number, sizeof(*number)),
					    new);
	}
	return broken;
}

void provcap_lineage_clear(struct provcap_lineage *lineage)
{
	g_clear_pointer(&lineage->ids, g_hash_table_unref);
}
