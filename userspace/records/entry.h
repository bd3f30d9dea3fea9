/* SPDX-License-Identifier: GPL-2.0 */
/* A record with where it came from, as every source hands it out. */
#ifndef PROVCAP_ENTRY_H
#define PROVCAP_ENTRY_H

#include "common/record.h"

#define PROVCAP_BOOT_ID_SIZE 16
#define PROVCAP_NODE_ID_MAX 112

/* For sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* This is also part of a journal segment's header. */
struct provcap_origin {
	__u8 boot_id[PROVCAP_BOOT_ID_SIZE];
	__u64 load_id;
	__u64 reader_id; /* random: the stream of the records that a reader made */
	char host[72];
};

struct provcap_entry {
	const struct provcap_record *record;
	const struct provcap_origin *origin;
};

/* With the sequence number, this names a record uniquely. */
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

void provcap_address_set(struct provcap_address *address, int family,
			 const void *host, u16 port);

/* Without the port, into INET6_ADDRSTRLEN bytes. Returns @text. */
const char *provcap_address_host(char *text,
				 const struct provcap_address *address);
const char *provcap_node_kind_name(unsigned int kind);
void provcap_node_id(char *id, const struct provcap_node *node,
		     const struct provcap_origin *origin);

#endif
