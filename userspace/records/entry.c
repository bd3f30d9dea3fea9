// SPDX-License-Identifier: GPL-2.0
/*
 * Provides the small conversions that readers of records share: text fields,
 * addresses, and the names and ids of nodes.
 */
#include <glib.h>

#include "entry.h"
#include "util/digits.h"

/*
 * Whether @entry is from a different boot than @boot_id. If so, @boot_id is
 * updated to the entry's.
 */
bool provcap_entry_starts_boot(const struct provcap_entry *entry, u8 *boot_id)
{
	if (memcmp(boot_id, entry->origin->boot_id, PROVCAP_BOOT_ID_SIZE) == 0)
		return false;
	memcpy(boot_id, entry->origin->boot_id, PROVCAP_BOOT_ID_SIZE);
	return true;
}

/* A copy of a text field up to any NUL in it, or NULL if the record has none. */
char *provcap_record_dup_text(const struct provcap_record *record, u16 id)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	return field ? g_strndup(provcap_field_value(field), field->size) :
		       NULL;
}

/* Whether @record has a text field @id that is exactly @text. */
bool provcap_record_has_text(const struct provcap_record *record, u16 id,
			     const char *text)
{
	const struct provcap_field *field = provcap_record_find(record, id);

	return field && field->size == strlen(text) &&
	       !memcmp(provcap_field_value(field), text, field->size);
}

/* The items of a list field with spaces between them, or NULL if that would be empty. */
char *provcap_record_join(const struct provcap_record *record, u16 id)
{
	const struct provcap_field *list = provcap_record_find(record, id);
	GString *text = g_string_new(NULL);
	size_t offset = 0, length;
	const char *item;

	while (list && (item = provcap_list_next(list, &offset, &length))) {
		if (item != provcap_field_value(list))
			g_string_append_c(text, ' ');
		g_string_append_len(text, item, (gssize)length);
	}
	return g_string_free(text, !text->len);
}

/*
 * Fill in @address. An IPv4-mapped @host becomes a plain IPv4 address, as it
 * does in the module's records.
 */
void provcap_address_set(struct provcap_address *address, int family,
			 const void *host, u16 port)
{
	if (family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(host)) {
		family = AF_INET;
		host += sizeof(struct in6_addr) - sizeof(struct in_addr);
	}
	*address = (struct provcap_address){ .family = family, .port = port };
	memcpy(address->bytes, host,
	       family == AF_INET ? sizeof(struct in_addr) :
				   sizeof(struct in6_addr));
}

const char *provcap_address_host(char *text,
				 const struct provcap_address *address)
{
	return inet_ntop(address->family == AF_INET6 ? AF_INET6 : AF_INET,
			 address->bytes, text, INET6_ADDRSTRLEN);
}

const char *provcap_node_kind_name(unsigned int kind)
{
	static const char *const names[] = {
		[PROVCAP_NODE_PROCESS] = "process",
		[PROVCAP_NODE_FILE] = "file",
		[PROVCAP_NODE_DIRECTORY] = "directory",
		[PROVCAP_NODE_PIPE] = "pipe",
		[PROVCAP_NODE_SOCKET] = "socket",
		[PROVCAP_NODE_TERMINAL] = "terminal",
		[PROVCAP_NODE_QUEUE] = "queue",
		[PROVCAP_NODE_ENCLAVE] = "enclave",
	};

	return kind < ARRAY_SIZE(names) && names[kind] ? names[kind] : "object";
}

/*
 * Write the identity of @node as text to PROVCAP_NODE_ID_MAX bytes at @id. An
 * identity that is valid only within one boot includes the boot id, so that ids
 * from different journals can be compared.
 */
void provcap_node_id(char *id, const struct provcap_node *node,
		     const struct provcap_origin *origin)
{
	u64 parts[] = { node->kind,   node->number, node->generation,
			node->volume, node->device, 0 };
	size_t count = node->flags & PROVCAP_NODE_PERSISTENT ? 4 : 6;

	memcpy(&parts[5], origin->boot_id, sizeof(u64));
	parts[5] = be64toh(parts[5]);
	for (size_t i = 0; i < count; i++) {
		id = provcap_put_hex(id, parts[i]);
		*id++ = i + 1 < count ? '-' : '\0';
	}
}
