// SPDX-License-Identifier: GPL-2.0
/*
 * Writes records as a psql script that fills the tables of PIDSMaker.
 *
 * Each edge is one row of COPY data, so no recorded name is ever part of an SQL
 * statement. The database derives the nodes from those rows, so this program need
 * not keep them in memory.
 */
#include <glib.h>

#include "pidsmaker.h"

void provcap_pidsmaker_begin(FILE *out)
{
	fputs("\\set ON_ERROR_STOP on\n"
	      "SET client_encoding = 'UTF8';\n"
	      "BEGIN;\n"
	      "CREATE TABLE IF NOT EXISTS subject_node_table (node_uuid varchar, hash_id varchar, path varchar,\n"
	      "  cmd varchar, index_id bigint, PRIMARY KEY (node_uuid, hash_id));\n"
	      "CREATE TABLE IF NOT EXISTS file_node_table (node_uuid varchar, hash_id varchar, path varchar,\n"
	      "  index_id bigint, PRIMARY KEY (node_uuid, hash_id));\n"
	      "CREATE TABLE IF NOT EXISTS netflow_node_table (node_uuid varchar, hash_id varchar, src_addr varchar,\n"
	      "  src_port varchar, dst_addr varchar, dst_port varchar, index_id bigint, PRIMARY KEY (node_uuid, hash_id));\n"
	      "CREATE TABLE IF NOT EXISTS event_table (src_node varchar, src_index_id varchar, operation varchar,\n"
	      "  dst_node varchar, dst_index_id varchar, event_uuid varchar NOT NULL, timestamp_rec bigint, _id serial);\n"
	      "CREATE TEMPORARY TABLE r (uuid text, time bigint, operation text, inward boolean, subject text, exe text,\n"
	      "  cmd text, object text, kind text, path text, src_addr text, src_port text, dst_addr text, dst_port text,\n"
	      "  place bigserial) ON COMMIT DROP;\n"
	      "COPY r (uuid, time, operation, inward, subject, exe, cmd, object, kind, path, src_addr, src_port, dst_addr,\n"
	      "  dst_port) FROM stdin;\n",
	      out);
}

void provcap_pidsmaker_end(FILE *out)
{
	fputs("\\.\n"
	      "ANALYZE r;\n"
	      "CREATE TEMPORARY VIEW known AS SELECT node_uuid, index_id FROM subject_node_table\n"
	      "  UNION ALL SELECT node_uuid, index_id FROM file_node_table\n"
	      "  UNION ALL SELECT node_uuid, index_id FROM netflow_node_table;\n"
	      "CREATE TEMPORARY TABLE n ON COMMIT DROP AS\n"
	      "  SELECT *, (SELECT coalesce(max(index_id), -1) FROM known) + row_number() OVER (ORDER BY place, id) AS index_id\n"
	      "  FROM (SELECT DISTINCT ON (id) * FROM (\n"
	      "    SELECT subject AS id, 'subject' AS kind, exe AS path, cmd, NULL AS src_addr, NULL AS src_port,\n"
	      "      NULL AS dst_addr, NULL AS dst_port, place FROM r\n"
	      "    UNION ALL SELECT object, kind, path, NULL, src_addr, src_port, dst_addr, dst_port, place FROM r) ends\n"
	      "    ORDER BY id, cmd IS NULL, path IS NULL, place) firsts\n"
	      "  WHERE NOT EXISTS (SELECT FROM known WHERE node_uuid = id);\n"
	      "INSERT INTO subject_node_table (node_uuid, hash_id, path, cmd, index_id)\n"
	      "  SELECT id, id, coalesce(path, ''), coalesce(cmd, path, ''), index_id FROM n WHERE kind = 'subject';\n"
	      "INSERT INTO file_node_table (node_uuid, hash_id, path, index_id)\n"
	      "  SELECT id, id, coalesce(path, ''), index_id FROM n WHERE kind = 'file';\n"
	      "INSERT INTO netflow_node_table (node_uuid, hash_id, src_addr, src_port, dst_addr, dst_port, index_id)\n"
	      "  SELECT id, id, coalesce(src_addr, ''), coalesce(src_port, ''), coalesce(dst_addr, ''),\n"
	      "    coalesce(dst_port, ''), index_id FROM n WHERE kind = 'netflow';\n"
	      "INSERT INTO event_table (src_node, src_index_id, operation, dst_node, dst_index_id, event_uuid, timestamp_rec)\n"
	      "  SELECT s.node_uuid, s.index_id, 'EVENT_' || operation, d.node_uuid, d.index_id, uuid, time FROM r\n"
	      "  JOIN known s ON s.node_uuid = CASE WHEN inward THEN object ELSE subject END\n"
	      "  JOIN known d ON d.node_uuid = CASE WHEN inward THEN subject ELSE object END\n"
	      "  WHERE NOT EXISTS (SELECT FROM event_table WHERE event_uuid = uuid) ORDER BY place;\n"
	      "DROP VIEW known;\n"
	      "COMMIT;\n",
	      out);
}

/*
 * Prints one column of COPY data, which is NULL if it is empty. A NUL byte, such as
 * separates arguments, becomes a space.
 */
static void print_bytes(FILE *out, const char *bytes, size_t size)
{
	g_autofree char *spaced = NULL, *valid = NULL;

	size -= size && !bytes[size - 1];
	if (!size) {
		fputs("\t\\N", out);
		return;
	}
	spaced = g_memdup2(bytes, size);
	for (size_t i = 0; i < size; i++)
		spaced[i] = (char)(spaced[i] ?: ' ');
	valid = g_utf8_make_valid(spaced, (gssize)size);
	fputc('\t', out);
	for (const guchar *at = (guchar *)valid; *at; at++) {
		if (*at < ' ' || *at > '~' || *at == '\\')
			fprintf(out, "\\%03o", *at);
		else
			fputc(*at, out);
	}
}

static void print_text(FILE *out, const char *text)
{
	print_bytes(out, text, text ? strlen(text) : 0);
}

static void print_field(FILE *out, const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	print_bytes(out, field ? provcap_field_value(field) : NULL,
		    field ? field->size : 0);
}

static void print_node(FILE *out, const struct provcap_node *node,
		       const struct provcap_origin *origin)
{
	char id[PROVCAP_NODE_ID_MAX];

	provcap_node_id(id, node, origin);
	print_text(out, id);
}

static void print_endpoint(FILE *out, const struct provcap_record *record,
			   u16 address_id, u16 name_id)
{
	const struct provcap_field *field =
		provcap_record_find(record, address_id);
	const struct provcap_address *address =
		field ? provcap_field_value(field) : NULL;
	char ip[INET6_ADDRSTRLEN];

	if (!address) {
		print_field(out, record, name_id);
		print_text(out, NULL);
		return;
	}
	fprintf(out, "\t%s\t%u", provcap_address_host(ip, address),
		address->port);
}

/*
 * Returns PIDSMaker's name for the operation, or NULL if the record makes no edge.
 * It has only a few operations, so any other flow becomes a read or a write.
 * *@inward is set if the edge leads to the process.
 */
static const char *operation_of(const struct provcap_record *record, u16 field,
				bool *inward)
{
	enum provcap_edge edge = provcap_event_info(record->type)->edge;

	*inward = edge == PROVCAP_EDGE_IN || edge == PROVCAP_EDGE_LASTING;
	switch (record->type) {
	case PROVCAP_EVENT_FILE_OPEN:
	case PROVCAP_EVENT_FILE_OPEN_BY_HANDLE:
		*inward = true;
		return "OPEN";
	case PROVCAP_EVENT_PROCESS_EXEC:
	case PROVCAP_EVENT_PROCESS_PRESENT:
		return field == PROVCAP_FIELD_PREVIOUS ||
				       field == PROVCAP_FIELD_PARENT ?
			       "CLONE" :
			       "EXECUTE";
	case PROVCAP_EVENT_PROCESS_FORK:
		return "CLONE";
	case PROVCAP_EVENT_SOCKET_CONNECT:
		return "CONNECT";
	default:
		if (!*inward && edge != PROVCAP_EDGE_OUT)
			return NULL;
		if (field == PROVCAP_FIELD_SOCKET)
			return *inward ? "RECVFROM" : "SENDTO";
		return *inward ? "READ" : "WRITE";
	}
}

static void print_row(FILE *out, const struct provcap_entry *entry,
		      const char *exe, const struct provcap_field *field,
		      const char *operation, bool inward)
{
	const struct provcap_record *record = entry->record;
	const struct provcap_node *object = provcap_field_value(field);
	struct provcap_node subject = provcap_process_node(&record->process);

	fprintf(out, "%016llx-%llu-%u%c\t%lld\t%s\t%d",
		provcap_entry_stream(entry), record->seq, field->id,
		inward ? 'i' : 'o', (s64)record->time, operation, inward);
	print_node(out, &subject, entry->origin);
	print_text(out, exe);
	print_field(out, record, PROVCAP_FIELD_ARGV);
	print_node(out, object, entry->origin);
	print_text(out, object->kind == PROVCAP_NODE_PROCESS ? "subject" :
			object->kind == PROVCAP_NODE_SOCKET  ? "netflow" :
							       "file");
	/*
	 * In the table of fields, the number of each of these is followed by that
	 * of its path.
	 */
	if (field->id == PROVCAP_FIELD_FILE ||
	    field->id == PROVCAP_FIELD_SCRIPT ||
	    field->id == PROVCAP_FIELD_LOADER)
		print_field(out, record, field->id + 1);
	else
		print_text(out, field->id == PROVCAP_FIELD_CHILD ? exe : NULL);
	print_endpoint(out, record, PROVCAP_FIELD_LOCAL,
		       PROVCAP_FIELD_LOCAL_NAME);
	print_endpoint(out, record, PROVCAP_FIELD_REMOTE,
		       PROVCAP_FIELD_REMOTE_NAME);
	fputc('\n', out);
}

void provcap_pidsmaker_print(FILE *out, const struct provcap_entry *entry,
			     const char *exe)
{
	const struct provcap_record *record = entry->record;
	const struct provcap_field *field;

	if (!provcap_event_info(record->type))
		return;
	provcap_for_each_field(field, record) {
		const struct provcap_field_info *info =
			provcap_field_info(field->id);
		const char *operation;
		bool inward;

		if (!info || info->value != PROVCAP_VALUE_NODE ||
		    field->id == PROVCAP_FIELD_PARENT_PROCESS)
			continue;
		operation = operation_of(record, field->id, &inward);
		if (operation)
			print_row(out, entry, exe, field, operation, inward);
		if (record->flags & PROVCAP_RECORD_TWO_WAY)
			print_row(out, entry, exe, field, "WRITE", false);
		if (!inward)
			return;
	}
}
