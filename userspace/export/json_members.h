/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts the text of a JSON object together from members that come in any order. A member belongs
 * to a group, which is the object itself or one that is nested in it. A group appears where its
 * first member was set, and a member that is set again keeps its place.
 *
 * Keys are known beforehand, so to set a member is only to write its text.
 */
#ifndef PROVCAP_JSON_MEMBERS_H
#define PROVCAP_JSON_MEMBERS_H

#include <glib.h>

#include "common/portable.h"

struct provcap_member {
	char *label; /* the key in quotes, and a colon */
	size_t label_size;
	struct provcap_member *group; /* NULL for the whole object */
	bool is_group;

	u64 used_in; /* the number of the last object that had it; the rest is about that */
	struct provcap_member *next; /* in its group */
	struct provcap_member *first; /* if it is a group */
	struct provcap_member *last;
	size_t start; /* of its value in the values */
	size_t size;
};

struct provcap_members {
	GHashTable *by_path;
	struct provcap_member root;
	u64 object; /* the number of the current one */
	GString *values;
	size_t label_bytes; /* that the current object needs at most */
	GString *text;
};

void provcap_members_init(struct provcap_members *members);
void provcap_members_clear(struct provcap_members *members);

/* Returns the member @key of the group at the dotted @path. This is slow, so keep the result. */
struct provcap_member *provcap_member_named(struct provcap_members *members,
					    const char *path, const char *key);

void provcap_members_begin(struct provcap_members *members);
/* Make sure that @member is in the object, even if it is a group that gets no members. */
void provcap_member_use(struct provcap_members *members,
			struct provcap_member *member);
GString *provcap_members_end(struct provcap_members *members);

/* Returns room for @size bytes of a value. Then give its @end to provcap_member_set(). */
static inline char *provcap_members_room(struct provcap_members *members,
					 size_t size)
{
	GString *values = members->values;
	size_t length = values->len;

	if (length + size >= values->allocated_len)
		g_string_set_size(values, length + size)->len = length;
	return values->str + length;
}

static inline void provcap_member_set(struct provcap_members *members,
				      struct provcap_member *member,
				      const char *end)
{
	provcap_member_use(members, member);
	member->start = members->values->len;
	members->values->len = end - members->values->str;
	member->size = members->values->len - member->start;
}

#endif
