// SPDX-License-Identifier: GPL-2.0
/* Makes, compares, prints and parses the keys of nodes. */
#include "key.h"

/* How many numbers an id has, with and without its device and boot. */
#define ID_PARTS 6
#define PERSISTENT_ID_PARTS 4

/* The key of the first node with @identity, in a record that came from @origin. */
struct provcap_node_key provcap_node_key(const struct provcap_node *identity,
					 const struct provcap_origin *origin)
{
	struct provcap_node_key key = { .identity = *identity };

	key.identity.flags &= PROVCAP_NODE_PERSISTENT;
	if (key.identity.flags)
		key.identity.device = 0;
	else
		memcpy(&key.boot, origin->boot_id, sizeof(key.boot));
	return key;
}

guint provcap_node_key_hash(const void *data)
{
	const struct provcap_node_key *key = data;
	const u64 odd = 0x9e3779b97f4a7c15;
	u64 hash = key->identity.number;

	hash = hash * odd + key->identity.generation;
	hash = hash * odd + key->identity.volume;
	hash = hash * odd + key->identity.device;
	hash = hash * odd + key->boot + key->reuse;
	return hash * odd >> 32;
}

gboolean provcap_node_key_equal(const void *first, const void *second)
{
	return !memcmp(first, second, sizeof(struct provcap_node_key));
}

/* The id that exported records give, with "~2" after it for the second use, and so on. */
char *provcap_node_key_text(const struct provcap_node_key *key)
{
	struct provcap_origin origin = { 0 };
	char id[PROVCAP_NODE_ID_MAX];

	memcpy(origin.boot_id, &key->boot, sizeof(key->boot));
	provcap_node_id(id, &key->identity, &origin);
	return key->reuse ? g_strdup_printf("%s~%llu", id, key->reuse + 1) :
			    g_strdup(id);
}

/* Returns false unless provcap_node_key_text() could have written @text. */
bool provcap_node_key_parse(struct provcap_node_key *key, const char *text)
{
	g_autofree char *printed = NULL;
	u64 parts[ID_PARTS] = { 0 };
	char *end = (char *)text;
	int count = 0;

	do {
		parts[count] = g_ascii_strtoull(end + !!count, &end, 16);
	} while (++count < ID_PARTS && *end == '-');

	*key = (struct provcap_node_key){
		.identity = { .kind = parts[0],
			      .flags = count == PERSISTENT_ID_PARTS ?
					       PROVCAP_NODE_PERSISTENT :
					       0,
			      .number = parts[1],
			      .generation = parts[2],
			      .volume = parts[3],
			      .device = parts[4] },
		.boot = htobe64(parts[5]),
		.reuse = *end == '~' ? g_ascii_strtoull(end + 1, NULL, 10) - 1 :
				       0,
	};
	printed = provcap_node_key_text(key);
	return !strcmp(printed, text);
}
