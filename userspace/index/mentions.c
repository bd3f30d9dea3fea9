// SPDX-License-Identifier: GPL-2.0
/* Picks out of each record the values that records/selection.c compares with its filters. */
#include "graph/cache.h"
#include "mentions.h"
#include "records/path_filter.h"

/* The seed is random, so that nobody can choose a path that passes for one that is known. */
void provcap_mentions_begin(struct provcap_mentions *mentions, u64 seed)
{
	memset(mentions->known, 0, sizeof(mentions->known));
	mentions->seed = seed;
}

static void add(struct provcap_mentions *mentions, struct provcap_graph *graph,
		enum provcap_mention kind, const void *value, size_t size)
{
	u64 hash = XXH3_64bits_withSeed(value, size, mentions->seed + kind);
	u64 *known = &mentions->known[hash % PROVCAP_MENTIONS_REMEMBERED];
	u8 *key;

	if (*known == hash)
		return;
	*known = hash;
	key = provcap_graph_scratch(graph, 1 + size);
	*key = kind;
	memcpy(key + 1, value, size);
	provcap_store_put(graph, PROVCAP_TABLE_MENTIONS,
			  provcap_bytes_at(key, 1 + size), PROVCAP_NO_BYTES);
}

void provcap_mentions_add(struct provcap_mentions *mentions,
			  struct provcap_graph *graph,
			  const struct provcap_record *record)
{
	const struct provcap_field *field;
	struct provcap_address peer;

	add(mentions, graph, PROVCAP_MENTION_TYPE, &record->type,
	    sizeof(record->type));
	provcap_for_each_field(field, record) {
		const void *value = provcap_field_value(field);

		if (provcap_is_filtered_path(field->id))
			add(mentions, graph, PROVCAP_MENTION_PATH, value,
			    field->size);
		if (field->id == PROVCAP_FIELD_PATH &&
		    record->type == PROVCAP_EVENT_FILE_SYMLINK)
			add(mentions, graph, PROVCAP_MENTION_LINK, value,
			    field->size);
		if (field->id == PROVCAP_FIELD_SHA256)
			add(mentions, graph, PROVCAP_MENTION_HASH, value,
			    field->size);
		if (field->id != PROVCAP_FIELD_REMOTE)
			continue;
		memcpy(&peer, value, sizeof(peer));
		peer.port = 0;
		add(mentions, graph, PROVCAP_MENTION_PEER, &peer, sizeof(peer));
	}
}

bool provcap_stretch_mentions(struct provcap_stretch *stretch,
			      enum provcap_mention kind,
			      struct provcap_bytes start,
			      bool (*test)(void *context, const char *value,
					   size_t size),
			      void *context)
{
	g_autoptr(GString) text =
		g_string_append_c(g_string_new(NULL), (char)kind);
	g_autoptr(GString) value = g_string_new(NULL);
	struct provcap_table_cursor *cursor;
	struct provcap_bytes prefix;
	bool found = false;

	g_string_append_len(text, (const char *)start.data, (gssize)start.size);
	prefix = provcap_bytes_at(text->str, text->len);
	cursor = provcap_stretch_seek(stretch, PROVCAP_TABLE_MENTIONS, prefix);
	if (!cursor)
		return stretch->damaged;
	while (provcap_bytes_start_with(cursor->key, prefix)) {
		g_string_append_len(g_string_truncate(value, 0),
				    (const char *)cursor->key.data + 1,
				    (gssize)cursor->key.size - 1);
		found = !test || test(context, value->str, value->len);
		if (found || !cursor->advance(cursor))
			break;
	}
	cursor->close(cursor);
	return found || stretch->damaged;
}
