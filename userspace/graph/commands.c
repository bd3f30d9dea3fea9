// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps where the arguments of a command line end, which masking needs to know. Nearly
 * always that is at each space. For any other line, a table has a bit for each byte, which
 * is set for a space inside an argument. Its key is a hash of the line.
 */
#include <sys/param.h>

#include "commands.h"
#include "records/redact.h"
#include "store.h"

static XXH128_hash_t key_of(const char *command)
{
	return XXH3_128bits(command, strlen(command));
}

char *provcap_command_keep(struct provcap_graph *graph,
			   const struct provcap_record *record)
{
	const struct provcap_field *argv =
		provcap_record_find(record, PROVCAP_FIELD_ARGV);
	char *command = provcap_record_join(record, PROVCAP_FIELD_ARGV);
	g_autofree u8 *inner_spaces = NULL;
	XXH128_hash_t key;
	const char *list;
	size_t size;

	if (!command)
		return NULL;
	list = provcap_field_value(argv);
	size = strlen(command);
	if (memchr(list, ' ', size)) {
		inner_spaces = g_malloc0(howmany(size, NBBY));
		for (size_t i = 0; i < size; i++) {
			if (list[i] == ' ')
				setbit(inner_spaces, i);
		}
		key = key_of(command);
		provcap_store_put(
			graph, PROVCAP_TABLE_ARGUMENTS, provcap_bytes_of(key),
			provcap_bytes_at(inner_spaces, howmany(size, NBBY)));
	}
	return command;
}

static char *mask(struct provcap_graph *graph, const char *command)
{
	size_t size = strlen(command);
	g_autofree u8 *inner_spaces = g_malloc0(size / NBBY + 1);
	g_autofree char *list = g_strdup(command);
	XXH128_hash_t key = key_of(command);
	GString *masked;

	provcap_store_copy(graph, PROVCAP_TABLE_ARGUMENTS,
			   provcap_bytes_of(key), inner_spaces,
			   howmany(size, NBBY));
	for (size_t i = 0; i < size; i++) {
		if (list[i] == ' ' && isclr(inner_spaces, i))
			list[i] = '\0';
	}
	masked = provcap_redact_list(graph->redactor, list, size, false);
	if (!masked)
		return g_strdup(command);
	for (size_t i = 0; i < masked->len; i++) {
		if (!masked->str[i])
			masked->str[i] = ' ';
	}
	return g_string_free(masked, FALSE);
}

/* Forks share their parent's line, so each line is masked once. */
const char *provcap_command_mask(struct provcap_graph *graph,
				 const char *command)
{
	if (!g_hash_table_contains(graph->masked, command))
		g_hash_table_insert(graph->masked, g_strdup(command),
				    mask(graph, command));
	return g_hash_table_lookup(graph->masked, command);
}
