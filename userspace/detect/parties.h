/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the parties to a story: the peers at which it ends and, going backward, its containers. */
#ifndef PROVCAP_DETECT_PARTIES_H
#define PROVCAP_DETECT_PARTIES_H

#include "rules/sources.h"
#include "story/story.h"

struct provcap_party {
	const char *details[PROVCAP_PARTY_DETAILS]; /* each may be NULL */
	const struct provcap_step *step; /* valid only as long as the story */
	u64 time;
};

/* This is one block with its texts, and is freed with g_free(). */
struct provcap_parties {
	guint count;
	struct provcap_party at[]; /* the earliest first */
};

struct provcap_parties *provcap_parties_of(const struct provcap_story *story);
/* The copy has no steps. */
struct provcap_parties *
provcap_parties_copy(const struct provcap_parties *parties);
bool provcap_party_is_same(const struct provcap_party *party,
			   const struct provcap_party *other);

#endif
