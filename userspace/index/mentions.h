/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Notes what the records of each stretch mention, so that an export can pass over the segments
 * that cannot match its filters. The graph would not do for that, since it leaves out attempts.
 */
#ifndef PROVCAP_INDEX_MENTIONS_H
#define PROVCAP_INDEX_MENTIONS_H

#include "stretch.h"

/* A key of the table MENTIONS is one of these, and then the bytes of the value. */
enum provcap_mention {
	PROVCAP_MENTION_TYPE, /* a u16 */
	PROVCAP_MENTION_PATH,
	PROVCAP_MENTION_LINK, /* the path of a new symbolic link */
	PROVCAP_MENTION_PEER, /* a struct provcap_address whose port is zero */
	PROVCAP_MENTION_HASH,
};

#define PROVCAP_MENTIONS_REMEMBERED 4096

/* The hashes of some that the stretch has already. */
struct provcap_mentions {
	u64 seed;
	u64 known[PROVCAP_MENTIONS_REMEMBERED];
};

void provcap_mentions_begin(struct provcap_mentions *mentions, u64 seed);
void provcap_mentions_add(struct provcap_mentions *mentions,
			  struct provcap_graph *graph,
			  const struct provcap_record *record);

/*
 * Whether @stretch has a mention whose value starts with @start, and passes @test unless that
 * is NULL. The value that @test gets is followed by a NUL. A damaged stretch may have any.
 */
bool provcap_stretch_mentions(struct provcap_stretch *stretch,
			      enum provcap_mention kind,
			      struct provcap_bytes start,
			      bool (*test)(void *context, const char *value,
					   size_t size),
			      void *context);

#endif
