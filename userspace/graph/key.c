// SPDX-License-Identifier: GPL-2.0
/* Makes, compares, prints and parses the keys of nodes. */
#include "key.h"

/* How many numbers an id has, with and without its device and boot. */
#define ID_PARTS 6
#define PERSISTENT_ID_PARTS 4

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
