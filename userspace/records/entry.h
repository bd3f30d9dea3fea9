/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Defines an entry: a record together with the host, boot and load of the
 * module that it came from. The ring and journals are both read as entries.
 */
#ifndef PROVCAP_ENTRY_H
#define PROVCAP_ENTRY_H

#include "common/record.h"

#define PROVCAP_BOOT_ID_SIZE 16
#define PROVCAP_NODE_ID_MAX 112

/* A three-way comparison, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * Where records came from. This is stored in the header of each journal
 * segment, so its layout is fixed.
 */
struct provcap_origin {
	__u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	__u64 load_id;
	/*
	 * Random. It identifies the streams of records that the reader made
	 * itself.
	 */
	__u64 reader_id;
	char host[72];
};

struct provcap_entry {
	const struct provcap_record *record;
	const struct provcap_origin *origin;
};

/*
 * The id of the stream in which the record is numbered. The module's records,
 * sensor.lost records and annotations each have their own. A stream id and a
 * sequence number together identify a record.
 */
static inline u64 provcap_entry_stream(const struct provcap_entry *entry)
{
	if (entry->record->flags & PROVCAP_RECORD_SYNTHETIC)
		return entry->origin->reader_id;
	if (entry->record->flags & PROVCAP_RECORD_ADDED)
		return entry->origin->reader_id + 1;
	return entry->origin->load_id;
}

bool provcap_entry_starts_boot(const struct provcap_entry *entry, u8 *boot_id);
char *provcap_record_dup_text(const struct provcap_record *record, u16 id);
bool provcap_record_has_text(const struct provcap_record *record, u16 id,
			     const char *text);
char *provcap_record_join(const struct provcap_record *record, u16 id);

void provcap_address_set(struct provcap_address *address, int family,
			 const void *host, u16 port);

/*
 * Write @address without its port to INET6_ADDRSTRLEN bytes at @text, and
 * return @text.
 */
const char *provcap_address_host(char *text,
				 const struct provcap_address *address);
const char *provcap_node_kind_name(unsigned int kind);
void provcap_node_id(char *id, const struct provcap_node *node,
		     const struct provcap_origin *origin);

#endif
